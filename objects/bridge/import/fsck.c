/* Checks the syntax of what arrives, as the peer wrote it, where git's settings ask for that. */

#include <stdlib.h>

#include "objects/bridge/import/run.h"
#include "objects/fsck/special_blobs.h"

int import_fsck_begin(struct importer *import, struct vcs_error *err)
{
	const struct vcs_repo *repo = import->bridge->repo;
	struct import_fsck *fsck = &import->fsck;
	bool is_push = import->request->is_push;
	int rc = config_get_bool(&fsck->enabled, repo->config, "transfer.fsckObjects", err);

	if (!rc)
		rc = config_get_bool(&fsck->enabled, repo->config,
				     is_push ? "receive.fsckObjects" : "fetch.fsckObjects", err);
	fsck->policy.section = is_push ? "receive.fsck" : "fetch.fsck";
	fsck->policy.strict = true;
	fsck->policy.other = import->bridge->other;
	return rc || !fsck->enabled ? rc : fsck_policy_load(&fsck->policy, repo, err);
}

static int note_special_blobs(struct importer *import, struct span tree, struct vcs_error *err)
{
	const struct vcs_hash *hash = import->bridge->other;
	struct tree_entry entry;
	int rc = 0;

	while (!rc && cursor_take_tree_entry(&entry, &tree, hash->digest_size)) {
		unsigned reserved = reserved_names(entry.name);
		struct vcs_oid id;

		if (!(reserved & (RESERVED_GITMODULES | RESERVED_GITATTRIBUTES)) ||
		    (entry.mode & MODE_TYPE_MASK) == MODE_SYMLINK)
			continue;
		id = oid_from_raw(entry.id, hash);
		pthread_mutex_lock(&import->lock);
		if (reserved & RESERVED_GITMODULES)
			rc = oid_set_add(NULL, NULL, &import->fsck.gitmodules, &id, err);
		if (!rc && reserved & RESERVED_GITATTRIBUTES)
			rc = oid_set_add(NULL, NULL, &import->fsck.gitattributes, &id, err);
		pthread_mutex_unlock(&import->lock);
	}
	return rc;
}

int import_fsck_inspect(struct importer *import, const struct walk_object *object,
			struct vcs_error *err)
{
	struct suspect suspect = { .object = { object->id, object->type } };
	struct import_fsck *fsck = &import->fsck;
	int rc = syntax_check(&suspect.problems, object->type, object->body, import->bridge->other,
			      true, err);

	if (!rc && object->type == VCS_OBJECT_TREE)
		rc = note_special_blobs(import, object->body, err);
	if (rc || !suspect.problems)
		return rc;
	pthread_mutex_lock(&import->lock);
	rc = ARRAY_RESERVE(fsck->suspects, fsck->capacity, fsck->count + 1, err);
	if (!rc)
		fsck->suspects[fsck->count++] = suspect;
	pthread_mutex_unlock(&import->lock);
	return rc;
}

struct verdict {
	struct importer *import;
	struct vcs_oid id; /* the peer's */
};

static int judge(void *context, const struct fsck_object *object, enum syntax_problem problem,
		 const char *detail, struct vcs_error *err)
{
	const struct verdict *verdict = context;
	const struct importer *import = verdict->import;
	const struct fsck_policy *policy = &import->fsck.policy;
	enum severity severity = fsck_policy_judge(policy, problem, &verdict->id);
	const char *name = syntax_problem_name(problem);
	struct vcs_error finding;
	struct vcs_oid own;

	if (severity == SEVERITY_IGNORE ||
	    (pipeline_new_id(&own, import->job.pipeline, &verdict->id) &&
	     fsck_policy_judge(policy, problem, &own) == SEVERITY_IGNORE))
		return 0;
	error_write(&finding, VCS_ECORRUPT, "%s %s: %s: %s%s%.500s", object_type_name(object->type),
		    oid_hex(&verdict->id, import->bridge->other).text, name,
		    syntax_problem_text(problem), detail ? ": " : "", detail ? detail : "");
	if (severity == SEVERITY_ERROR)
		return error_set(err, VCS_ECORRUPT, "%s; %s.%s=warn or %s.skipList lets it pass",
				 finding.message, policy->section, name, policy->section);
	bridge_warn(import->bridge, "%s", finding.message);
	return 0;
}

/* A blob that the pack does not bring is read from the own store: its bytes are the same. */
static int judge_special_blobs(struct importer *import, enum reserved_name name,
			       const struct oid_list *ids, struct vcs_error *err)
{
	struct odb_reader foreign = { .odb = import->foreign.odb };
	int rc = 0;

	for (size_t i = 0; !rc && i < ids->count; i++) {
		struct verdict verdict = { import, ids->ids[i] };
		struct vcs_oid own;
		bool is_own = bridge_own_id(&own, import->bridge, &verdict.id);
		const struct special_check check = { is_own ? import_own_reader(import) : &foreign,
						     judge, &verdict };

		rc = special_blob_check(&check, name, is_own ? &own : &verdict.id, err);
	}
	odb_reader_release(&foreign);
	return rc;
}

static int compare_suspects(const void *a, const void *b)
{
	return oid_compare(&((const struct suspect *)a)->object.id,
			   &((const struct suspect *)b)->object.id);
}

int import_fsck_judge(struct importer *import, struct vcs_error *err)
{
	struct import_fsck *fsck = &import->fsck;
	enum syntax_problem problem;
	int rc = 0;

	/* What is said must not depend on the threads. */
	if (fsck->count)
		qsort(fsck->suspects, fsck->count, sizeof(*fsck->suspects), compare_suspects);
	for (size_t i = 0; !rc && i < fsck->count; i++) {
		struct suspect *suspect = &fsck->suspects[i];
		struct verdict verdict = { import, suspect->object.id };

		while (!rc && syntax_take_problem(&problem, &suspect->problems))
			rc = judge(&verdict, &suspect->object, problem, NULL, err);
	}
	if (!rc)
		rc = judge_special_blobs(import, RESERVED_GITMODULES, &fsck->gitmodules.list, err);
	return rc ? rc :
		    judge_special_blobs(import, RESERVED_GITATTRIBUTES, &fsck->gitattributes.list,
					err);
}

void import_fsck_release(struct import_fsck *fsck)
{
	fsck_policy_release(&fsck->policy);
	free(fsck->suspects);
	oid_set_release(&fsck->gitmodules);
	oid_set_release(&fsck->gitattributes);
}
