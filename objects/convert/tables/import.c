#include "objects/convert/tables/import.h"

#include <inttypes.h>
#include <stdlib.h>

#include "objects/convert/tables/recompute.h"

struct import {
	struct recomputation run;
	struct convert_report report;

	/* The file's distinct pairs, under one number in all three. */
	struct oid_set own_ids;
	struct oid_set other_ids;
	uint8_t *flags;
	size_t capacity;

	uint64_t contradictions;
	uint32_t first_wrong;	 /* the earliest pair that is contradicted */
	struct map_pair derived; /* and what contradicts it */
};

static struct map_pair pair_at(const struct import *import, uint32_t number)
{
	return (struct map_pair){ import->own_ids.list.ids[number],
				  import->other_ids.list.ids[number], import->flags[number] };
}

static int contradict(const struct import *import, const char *witness,
		      const struct map_pair *known, struct vcs_error *err)
{
	return error_set(err, VCS_ECONFLICT, "%s %s with %s; nothing was imported", witness,
			 oid_hex(&known->other, import->report.to).text,
			 oid_hex(&known->own, import->report.from).text);
}

static int take_pair(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	struct import *import = context;
	uint32_t by_own = oid_set_find(&import->own_ids, &pair->own);
	uint32_t by_other = oid_set_find(&import->other_ids, &pair->other);
	size_t number = import->own_ids.list.count;
	const struct map_table *table = import->run.job.known.table;
	struct map_pair known;
	int rc;

	if (by_own != by_other) {
		struct map_pair earlier = pair_at(import, MIN_OF(by_own, by_other));

		return contradict(import, "an earlier line pairs", &earlier, err);
	}
	if (pair->flags & MAP_PADDED &&
	    !map_pair_is_padding(pair, import->report.from, import->report.to))
		return error_set(
			err, VCS_ECONFLICT,
			"it says \"" MAP_TEXT_PADDED
			"\", but neither id is the other one padded; nothing was imported");
	if (by_own != OID_SET_ABSENT)
		return 0;
	if (table && map_table_contradicts(&known, table, pair))
		return contradict(import, "a recorded pair never changes, and the table pairs",
				  &known, err);
	rc = ARRAY_RESERVE(import->flags, import->capacity, number + 1, err);
	if (!rc)
		rc = oid_set_add(NULL, NULL, &import->own_ids, &pair->own, err);
	if (!rc)
		rc = oid_set_add(NULL, NULL, &import->other_ids, &pair->other, err);
	if (!rc)
		import->flags[number] = pair->flags;
	return rc;
}

/* The pipeline sees only the ids of absent commits, so that it derives all others itself. */
static int find_in_file(void *context, struct known_ids *known, const struct oid_list *unknown,
			struct vcs_error *err)
{
	const struct import *import = context;
	int rc = 0;

	for (size_t i = 0; !rc && i < unknown->count; i++) {
		uint32_t number = oid_set_find(&import->own_ids, &unknown->ids[i]);
		struct map_pair pair;

		if (number == OID_SET_ABSENT)
			continue;
		pair = pair_at(import, number);
		rc = known_ids_add(known, &pair, err);
	}
	return rc;
}

static int compare(void *context, const struct map_pair *derived, UNUSED struct vcs_error *err)
{
	struct import *import = context;
	uint32_t by_own = oid_set_find(&import->own_ids, &derived->own);
	uint32_t by_other = oid_set_find(&import->other_ids, &derived->other);
	uint32_t number = by_own != OID_SET_ABSENT ? by_own : by_other;

	if (derived->flags || number == OID_SET_ABSENT)
		return 0;
	if (by_own == by_other) {
		import->flags[number] = 0;
	} else if (!import->contradictions++ || number < import->first_wrong) {
		import->first_wrong = number;
		import->derived = *derived;
	}
	return 0;
}

/* A visitor for a second reading of the text, which adds the line to the error. */
static int refuse_first_wrong(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	const struct import *import = context;
	const struct report_items *unnamed = &import->report.padded;
	struct vcs_error cause;

	if (oid_set_find(&import->own_ids, &pair->own) != import->first_wrong)
		return 0;
	contradict(import, "the objects here pair", &import->derived, &cause);
	if (unnamed->count)
		return error_set(
			err, VCS_ECHOICE,
			"%s\nThe cause may be that the file does not name the absent commit %s.\n"
			"Import a complete `vcs map export`, or run `vcs map build` first.",
			cause.message, oid_hex(&unnamed->items[0].id, import->report.from).text);
	return error_set(
		err, VCS_ECONFLICT,
		"%s\nPairs that disagree: %" PRIu64
		". If the conversion listed objects whose old bytes it\n"
		"kept, text cannot confirm them: copy that repository's vcs/ directory instead.",
		cause.message, import->contradictions);
}

static int check_pairs(struct import *import, const struct map_text *text, struct vcs_error *err)
{
	const struct vcs_hash *own = import->report.from, *other = import->report.to;
	struct map_pair empty_tree = import->run.empty_tree;
	struct job *job = &import->run.job;
	int rc = map_text_each(text, own, other, take_pair, import, err);

	job->input.find_ids = find_in_file;
	job->input.context = import;
	if (!rc)
		rc = recompute_run(&import->run, &import->report, err);
	if (!rc)
		rc = pipeline_each_pair(job->pipeline, compare, import, err);
	if (!rc && !pipeline_new_id(&empty_tree.other, job->pipeline, &empty_tree.own))
		rc = compare(import, &empty_tree, err);
	if (!rc && import->contradictions)
		rc = map_text_each(text, own, other, refuse_first_wrong, import, err);
	return rc;
}

static int store_pairs(struct import_counts *out, struct import *import, struct vcs_error *err)
{
	int rc = 0;

	for (uint32_t number = 0; !rc && number < import->own_ids.list.count; number++) {
		struct map_pair pair = pair_at(import, number);

		++*(pair.flags ? &out->trusted : &out->checked);
		rc = recompute_offer(&import->run, &pair, err);
	}
	if (!rc)
		rc = recompute_store(&import->run, err);
	out->added = import->run.additions.batch.count;
	return rc;
}

int table_import(struct import_counts *out, struct vcs_repo *repo, const struct map_text *text,
		 const struct convert_options *options, struct vcs_error *err)
{
	struct convert_options padding = *options;
	struct import import = { 0 };
	int rc;

	*out = (struct import_counts){ 0 };
	/* History newer than the file may name commits that it does not. No guess is stored. */
	padding.pad_missing = true;
	rc = recompute_begin(&import.run, &import.report, repo, &padding, err);
	if (!rc)
		rc = check_pairs(&import, text, err);
	if (!rc)
		rc = store_pairs(out, &import, err);
	recompute_release(&import.run);
	convert_report_release(&import.report);
	oid_set_release(&import.own_ids);
	oid_set_release(&import.other_ids);
	free(import.flags);
	return rc;
}
