/* Decides whether a pack may come in: every delta resolves, and no id has two meanings. */

#include <stdlib.h>

#include "objects/repo/incoming/stock.h"
#include "objects/repo/incoming/strict.h"
#include "objects/repo/shallow.h"

struct inspector {
	_Alignas(CACHE_LINE) struct arrival_reader reader;
	struct expectations expected;
};

struct admission {
	struct arrival *arrival;
	struct pairing *pairing;
	struct stock stock;
	struct oid_set shallow;
	struct inspector *inspectors;
};

static int inspect(void *context, unsigned worker, const struct arrived *objects, size_t count,
		   struct vcs_error *err)
{
	struct admission *admission = context;
	struct inspector *self = &admission->inspectors[worker];
	struct arrival *arrival = admission->arrival;
	struct object_job jobs[ARRIVAL_MAX_BATCH];
	size_t held = 0;
	int rc = 0;

	for (const struct arrived *object = objects; !rc && object < objects + count; object++) {
		struct vcs_oid *id = &arrival->ids[object->number];

		rc = stock_compare(&admission->stock, &self->reader, arrival, object, err);
		if (!rc && arrival->options->strict)
			rc = strict_check_object(&self->expected, arrival, object,
						 &admission->shallow, err);
		if (!object->streamed)
			jobs[held++] = (struct object_job){ object->type, object->body, id };
		else if (!rc && admission->pairing)
			rc = pairing_add_stored(admission->pairing, id, err);
	}
	return rc || !admission->pairing ? rc : pairing_add(admission->pairing, jobs, held, err);
}

static bool awaits_base(const struct arrival *arrival, size_t named)
{
	return !arrival->entries[arrival->named_deltas[named]].type;
}

static int borrow_bases(struct admission *admission, struct vcs_error *err)
{
	struct arrival *arrival = admission->arrival;
	struct odb_reader *reader = &admission->inspectors->reader.odb;
	struct object_info info;

	reader->odb = admission->stock.odb;
	for (size_t i = 0; i < arrival->named_bases.list.count; i++) {
		const struct vcs_oid *id = &arrival->named_bases.list.ids[i];
		uint32_t number = arrival->pack.count + arrival->borrowed;
		int rc;

		if (!awaits_base(arrival, i) || !stock_has(&admission->stock, id))
			continue;
		rc = odb_read_info(&info, reader, id, err);
		if (rc)
			return rc;
		arrival->ids[number] = *id;
		arrival->entries[number] = (struct arrival_entry){ .first_delta = NO_ENTRY,
								   .type = (uint8_t)info.type };
		arrival->borrowed++;
	}
	return 0;
}

/* Every chain that is left unresolved starts with a delta that names its base. */
static int check_resolved(const struct arrival *arrival, struct vcs_error *err)
{
	for (size_t i = 0; i < arrival->named_bases.list.count; i++)
		if (awaits_base(arrival, i))
			return error_set(
				err, VCS_ECORRUPT,
				"%s: the delta base %s is missing, or depends on itself; %s",
				arrival->pack.path,
				oid_hex(&arrival->named_bases.list.ids[i], arrival->pack.hash).text,
				arrival->options->fix_thin ?
					"get a pack that is not thin" :
					"a thin pack needs --stdin --fix-thin");
	return 0;
}

static int check_repeat(struct admission *admission, uint32_t first, uint32_t second,
			struct vcs_error *err)
{
	const struct arrival *arrival = admission->arrival;
	const struct vcs_oid *id = &arrival->ids[first];
	struct arrival_reader *reader = &admission->inspectors->reader;
	struct buffer bodies[2] = { 0 };
	int rc;

	/* A reader could take either copy for the base, and so go round in a circle. */
	if (arrival->options->strict ||
	    (oid_set_contains(&arrival->named_bases, id) &&
	     (arrival->entries[first].is_delta || arrival->entries[second].is_delta)))
		return error_set(err, VCS_ECORRUPT, "%s has the object %s twice; pack it again",
				 arrival->pack.path, oid_hex(id, arrival->pack.hash).text);
	if (!(arrival->pack.hash->flags & HASH_STEERABLE))
		return 0;
	rc = arrival_read(&bodies[0], reader, arrival, first, err);
	if (!rc)
		rc = arrival_read(&bodies[1], reader, arrival, second, err);
	if (!rc && (arrival->entries[first].type != arrival->entries[second].type ||
		    !span_equal(buffer_span(&bodies[0]), buffer_span(&bodies[1]))))
		rc = error_set(err, VCS_ECONFLICT,
			       "%s has two different objects named %s: a deliberate collision",
			       arrival->pack.path, oid_hex(id, arrival->pack.hash).text);
	buffer_release(&bodies[0]);
	buffer_release(&bodies[1]);
	return rc;
}

static int list_distinct(struct admission *admission, struct vcs_error *err)
{
	struct arrival *arrival = admission->arrival;
	uint32_t number;
	bool is_new;
	int rc = 0;

	for (uint32_t i = 0; !rc && i < arrival->pack.count; i++) {
		rc = oid_set_add(&number, &is_new, &arrival->distinct, &arrival->ids[i], err);
		if (!rc && is_new)
			arrival->first_entries[number] = i;
		else if (!rc)
			rc = check_repeat(admission, arrival->first_entries[number], i, err);
	}
	return rc;
}

static int visit_nothing(UNUSED void *context, UNUSED unsigned worker,
			 UNUSED const struct arrived *objects, UNUSED size_t count,
			 UNUSED struct vcs_error *err)
{
	return 0;
}

/* A borrowed base may turn out to be in the pack too. The pack must then resolve without it. */
static int return_needless_bases(struct arrival *arrival, struct vcs_error *err)
{
	const struct arrival_pass pass = { "Resolving deltas", .again = true, visit_nothing };
	uint32_t end = arrival->pack.count + arrival->borrowed, kept = arrival->pack.count;
	int rc;

	for (uint32_t i = kept; i < end; i++) {
		if (oid_set_contains(&arrival->distinct, &arrival->ids[i]))
			continue;
		arrival->ids[kept] = arrival->ids[i];
		arrival->entries[kept++] = arrival->entries[i];
	}
	if (kept == end)
		return 0;
	arrival->borrowed = kept - arrival->pack.count;
	rc = arrival_resolve(arrival, &pass, err);
	return rc ? rc : check_resolved(arrival, err);
}

static int admit(struct admission *admission, struct vcs_error *err)
{
	const struct arrival_pass pass = { "Resolving deltas", .visit = inspect, admission };
	struct arrival *arrival = admission->arrival;
	int rc = arrival_resolve(arrival, &pass, err);

	if (!rc && arrival->options->fix_thin)
		rc = borrow_bases(admission, err);
	if (!rc && arrival->borrowed)
		rc = arrival_resolve(arrival, &pass, err);
	if (!rc)
		rc = check_resolved(arrival, err);
	if (!rc)
		rc = list_distinct(admission, err);
	if (!rc)
		rc = return_needless_bases(arrival, err);
	for (unsigned i = 0; !rc && i < arrival->threads; i++)
		rc = strict_check_expectations(&admission->inspectors[i].expected,
					       &admission->inspectors->reader, arrival, err);
	return rc;
}

int arrival_admit(struct arrival *arrival, struct pairing *pairing, struct vcs_error *err)
{
	struct vcs_repo *repo = arrival->options->repo;
	struct admission admission = {
		.arrival = arrival,
		.pairing = pairing,
		.inspectors = parallel_state_new(arrival->threads, sizeof(*admission.inspectors)),
	};
	int rc = admission.inspectors ? 0 : error_no_memory(err);

	if (!rc && repo)
		rc = stock_take(&admission.stock, repo->odb, err);
	if (!rc && repo && arrival->options->strict)
		rc = shallow_read(&admission.shallow, repo, err);
	if (!rc)
		rc = admit(&admission, err);
	for (unsigned i = 0; admission.inspectors && i < arrival->threads; i++) {
		arrival_reader_release(&admission.inspectors[i].reader);
		expectations_release(&admission.inspectors[i].expected);
	}
	free(admission.inspectors);
	oid_set_release(&admission.shallow);
	stock_release(&admission.stock);
	return rc;
}
