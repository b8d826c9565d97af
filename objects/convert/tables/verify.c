#include "objects/convert/tables/verify.h"

#include "objects/convert/tables/recompute.h"
#include "objects/format/translate.h"
#include "objects/repo/other_ids.h"

struct table_verifier {
	struct table_verdict *verdict;
	const struct map_table *table;
	struct recomputation run;
	struct oid_set left_out;
	struct other_ids *other_ids;
	struct odb_reader reader;
	struct translator forward; /* from the other hash to the repository's own */
	struct buffer translated;
};

/* A commit may have been pruned, or cut off by a shallow fetch, since its pair was computed. */
static int believe_table(void *context, struct known_ids *known, const struct oid_list *unknown,
			 struct vcs_error *err)
{
	const struct table_verifier *verifier = context;
	struct map_pair pair;
	int rc = 0;

	for (size_t i = 0; !rc && i < unknown->count; i++)
		if (map_table_find(&pair, verifier->table, MAP_OWN, &unknown->ids[i]))
			rc = known_ids_add(known, &pair, err);
	return rc;
}

static int own_id(struct vcs_oid *out, void *context, const struct object_link *link,
		  struct vcs_error *err)
{
	const struct table_verifier *verifier = context;
	struct map_pair pair = verifier->run.empty_tree;

	if (!oid_equal(&link->id, &pair.other) &&
	    !map_table_find(&pair, verifier->table, MAP_OTHER, &link->id))
		return error_set(err, VCS_ECORRUPT, "a link has no entry");
	*out = pair.own;
	return 0;
}

/* The pipeline believes kept bytes, so they must be shown to translate to this very object. */
static int check_original(bool *sound, struct table_verifier *verifier, const struct map_pair *pair,
			  struct vcs_error *err)
{
	struct object_info info;
	struct span original;
	struct vcs_oid id;
	int rc;

	*sound = !map_table_original(&original, verifier->table, &pair->own);
	if (*sound)
		return 0;
	rc = odb_read_info(&info, &verifier->reader, &pair->own, err);
	if (rc)
		return rc;
	rc = object_translate(&verifier->translated, NULL, &verifier->forward, info.type, original,
			      NULL);
	if (rc)
		return rc == VCS_ENOMEM ? error_no_memory(err) : 0;
	rc = object_id_checked(&id, verifier->forward.to, info.type,
			       buffer_span(&verifier->translated), err);
	*sound = oid_equal(&id, &pair->own);
	return rc;
}

/*
 * The pipeline leaves out an unreached object that contradicts its recorded id, so what it
 * left out is tried again, with the table's ids for its links.
 */
static int derive_entry(bool *found, struct vcs_oid *out, struct table_verifier *verifier,
			const struct vcs_oid *own, struct vcs_error *err)
{
	enum vcs_object_type type;
	int rc;

	*out = verifier->run.empty_tree.other;
	*found = oid_equal(own, &verifier->run.empty_tree.own) ||
		 pipeline_new_id(out, verifier->run.job.pipeline, own);
	if (*found || !oid_set_contains(&verifier->left_out, own))
		return 0;
	rc = other_ids_read(&verifier->translated, &type, verifier->other_ids, own, err);
	*found = !rc;
	if (!rc)
		rc = object_id_checked(out, verifier->forward.from, type,
				       buffer_span(&verifier->translated), err);
	return rc == VCS_ENOTFOUND || rc == VCS_ECHOICE || rc == VCS_ECORRUPT ? 0 : rc;
}

static int note_wrong(struct table_verdict *verdict, struct wrong_entry *entry,
		      enum entry_fault fault, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(verdict->wrong, verdict->wrong_capacity, verdict->wrong_count + 1,
			       err);

	entry->fault = fault;
	if (!rc)
		verdict->wrong[verdict->wrong_count++] = *entry;
	return rc;
}

static int check_entry(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	struct table_verifier *verifier = context;
	struct table_verdict *verdict = verifier->verdict;
	struct wrong_entry entry = { .recorded = *pair };
	bool found, sound;
	int rc;

	if (pair->flags & MAP_PADDED &&
	    !map_pair_is_padding(pair, verifier->forward.to, verifier->forward.from))
		return note_wrong(verdict, &entry, FAULT_WRONG_PADDING, err);
	rc = derive_entry(&found, &entry.derived, verifier, &pair->own, err);
	if (rc)
		return rc;
	if (!found) {
		++*(pair->flags & MAP_ABSENT ? &verdict->absent : &verdict->pruned);
		return 0;
	}
	rc = check_original(&sound, verifier, pair, err);
	if (rc || !sound)
		return rc ? rc : note_wrong(verdict, &entry, FAULT_WRONG_ORIGINAL, err);
	if (!oid_equal(&entry.derived, &pair->other))
		return note_wrong(verdict, &entry, FAULT_WRONG_ID, err);
	verdict->correct++;
	return 0;
}

static int count_unlisted(void *context, const struct map_pair *pair, UNUSED struct vcs_error *err)
{
	const struct table_verifier *verifier = context;
	struct map_pair stored;

	if (!pair->flags && !oid_equal(&pair->own, &verifier->run.empty_tree.own) &&
	    !map_table_find(&stored, verifier->table, MAP_OWN, &pair->own))
		verifier->verdict->unlisted++;
	return 0;
}

static int derive_all(struct table_verifier *verifier, struct vcs_repo *repo,
		      const struct convert_options *options, struct vcs_error *err)
{
	struct convert_report report = { 0 };
	struct job *job = &verifier->run.job;
	int rc = recompute_begin(&verifier->run, &report, repo, options, err);

	job->known.absent_only = true;
	job->input.find_ids = believe_table;
	job->input.context = verifier;
	if (!rc)
		rc = recompute_run(&verifier->run, &report, err);
	for (size_t i = 0; !rc && i < report.left_out.count; i++)
		rc = oid_set_add(NULL, NULL, &verifier->left_out, &report.left_out.items[i].id,
				 err);
	convert_report_release(&report);
	return rc;
}

int table_verify(struct table_verdict *out, struct vcs_repo *repo,
		 const struct convert_options *options, struct vcs_error *err)
{
	struct convert_options padding = *options;
	struct table_verifier verifier = {
		.verdict = out,
		.reader = { .odb = repo->odb },
		.forward = { options->hash, repo->hash, own_id, &verifier, NULL },
	};
	int rc = other_ids_table(&verifier.table, repo, options->hash, err);

	out->hash = options->hash;
	/* Only objects without an entry may depend on a commit that has none, so any id will do. */
	padding.pad_missing = true;
	if (!rc)
		rc = other_ids_open(&verifier.other_ids, repo, options->hash, err);
	if (!rc)
		rc = derive_all(&verifier, repo, &padding, err);
	if (!rc)
		rc = map_table_each(verifier.table, MAP_OWN, check_entry, &verifier, err);
	if (!rc)
		rc = pipeline_each_pair(verifier.run.job.pipeline, count_unlisted, &verifier, err);
	recompute_release(&verifier.run);
	oid_set_release(&verifier.left_out);
	other_ids_free(verifier.other_ids);
	odb_reader_release(&verifier.reader);
	translator_release(&verifier.forward);
	buffer_release(&verifier.translated);
	return rc;
}
