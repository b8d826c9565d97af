#include "objects/fsck/checker.h"

/* With the inventory's own limit, this keeps every number below NO_OBJECT. */
#define MAX_ABSENT (UINT32_MAX / 2)

static int number_absent(uint32_t *number, struct checker *checker, const struct vcs_oid *id,
			 struct vcs_error *err)
{
	size_t count = checker->absent_ids.list.count;
	bool added = false;
	int rc;

	if (count == MAX_ABSENT)
		return error_set(err, VCS_ELIMIT, "more than %u absent objects", MAX_ABSENT);
	rc = ARRAY_RESERVE(checker->absent, checker->absent_capacity, count + 1, err);
	if (!rc)
		rc = oid_set_add(number, &added, &checker->absent_ids, id, err);
	if (rc)
		return rc;
	if (added)
		checker->absent[count] = (struct target){ 0 };
	*number += checker->inventory.count;
	return 0;
}

int target_of_link(uint32_t *number, bool *wrong_type, struct checker *checker,
		   const struct vcs_oid *id, enum vcs_object_type type, struct vcs_error *err)
{
	enum vcs_object_type actual = VCS_OBJECT_NONE;
	int rc = 0;

	*number = inventory_find(&checker->inventory, id);
	if (*number != NO_OBJECT)
		actual = (enum vcs_object_type)checker->inventory.objects[*number].type;
	*wrong_type = actual && type && actual != type;
	if (actual)
		return 0;

	pthread_mutex_lock(&checker->lock);
	if (*number == NO_OBJECT)
		rc = number_absent(number, checker, id, err);
	if (!rc && type) {
		struct target *target = target_at(checker, *number);

		if (!target->claimed || type < target->claimed)
			target->claimed = (uint8_t)type;
	}
	pthread_mutex_unlock(&checker->lock);
	return rc;
}

uint32_t target_find(const struct checker *checker, const struct vcs_oid *id)
{
	uint32_t number = inventory_find(&checker->inventory, id);

	if (number != NO_OBJECT)
		return number;
	number = oid_set_find(&checker->absent_ids, id);
	return number == OID_SET_ABSENT ? NO_OBJECT : checker->inventory.count + number;
}

struct fsck_object target_describe(const struct checker *checker, uint32_t number)
{
	const struct inventory *inventory = &checker->inventory;
	const struct target *target = target_at(checker, number);
	struct fsck_object object = { .type = target->type ? target->type : target->claimed };

	if (number >= inventory->count) {
		object.id = checker->absent_ids.list.ids[number - inventory->count];
		return object;
	}
	object.id = inventory->ids[number];
	if (!object.type)
		object.type = (enum vcs_object_type)inventory->objects[number].type;
	return object;
}
