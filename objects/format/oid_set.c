#include "objects/format/oid_set.h"

#include <stdlib.h>

#include "lib/newfile.h"
#include "lib/system/system.h"

#define MIN_SLOTS 16

struct oid_bucket_key oid_bucket_key_new(void)
{
	struct oid_bucket_key key;

	for (size_t i = 0; i < ARRAY_SIZE(key.words); i++)
		key.words[i] = random_u64();
	return key;
}

/* The slot that holds @id's number, or the vacant one where it belongs. */
static uint32_t *find_slot(const struct oid_set *set, const struct vcs_oid *id)
{
	size_t mask = set->slot_count - 1;
	size_t at = oid_bucket(&set->key, id) & mask;

	while (set->slots[at] != OID_SET_ABSENT && !oid_equal(&set->list.ids[set->slots[at]], id))
		at = (at + 1) & mask;
	return &set->slots[at];
}

static int grow(struct oid_set *set, struct vcs_error *err)
{
	size_t slot_count = MAX_OF(2 * set->slot_count, MIN_SLOTS);
	uint32_t *slots = memory_resize(NULL, slot_count, sizeof(*slots));

	if (!slots)
		return error_no_memory(err);
	memset(slots, 0xff, slot_count * sizeof(*slots));
	if (!set->slots)
		set->key = oid_bucket_key_new();
	free(set->slots);
	set->slots = slots;
	set->slot_count = slot_count;
	for (uint32_t number = 0; number < set->list.count; number++)
		*find_slot(set, &set->list.ids[number]) = number;
	return 0;
}

uint32_t oid_set_find(const struct oid_set *set, const struct vcs_oid *id)
{
	return set->slots ? *find_slot(set, id) : OID_SET_ABSENT;
}

int oid_set_add(uint32_t *number, bool *added, struct oid_set *set, const struct vcs_oid *id,
		struct vcs_error *err)
{
	uint32_t *slot;
	bool vacant;
	int rc = 0;

	if (set->list.count >= OID_SET_ABSENT)
		return error_set(err, VCS_ELIMIT, "more than %u objects", OID_SET_ABSENT - 1);
	/* At most half full, which keeps linear probes short. */
	if (2 * set->list.count >= set->slot_count)
		rc = grow(set, err);
	if (rc)
		return rc;

	slot = find_slot(set, id);
	vacant = *slot == OID_SET_ABSENT;
	if (vacant) {
		rc = oid_list_add(&set->list, id, err);
		if (rc)
			return rc;
		*slot = (uint32_t)(set->list.count - 1);
	}
	if (number)
		*number = *slot;
	if (added)
		*added = vacant;
	return 0;
}

void oid_set_release(struct oid_set *set)
{
	free(set->list.ids);
	free(set->slots);
	*set = (struct oid_set){ 0 };
}
