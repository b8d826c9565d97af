#include "objects/convert/refs/rewrite.h"

#include <stdlib.h>

#include "objects/convert/refs/rekey.h"
#include "objects/convert/tables/published.h"
#include "objects/repo/advice.h"
#include "objects/revision/alias.h"

static bool holds_notes(const struct ref *ref)
{
	return !ref->target && ref_name_holds_notes(ref->name);
}

/* Replace refs in another place would keep their old ids as names, and so replace nothing. */
static int check_replace_base(const struct ref_list *refs, struct vcs_error *err)
{
	const char *base = getenv("GIT_REPLACE_REF_BASE");

	for (size_t i = 0; base && *base && i < refs->count; i++)
		if (string_starts_with(refs->refs[i].name, base) &&
		    !string_starts_with(ref_name_in_namespace(refs->refs[i].name), REPLACE_PREFIX))
			return error_set(
				err, VCS_EUNSUPPORTED,
				"GIT_REPLACE_REF_BASE makes %s a replace ref, which vcs renames only under " REPLACE_PREFIX
				"; move such refs there",
				refs->refs[i].name);
	return 0;
}

/* Without them, the way back would quietly end at other ids than the old ones. */
static int check_originals_are_recorded(const struct job *job, struct vcs_error *err)
{
	struct vcs_repo *source = job->input.source;
	bool pending;
	int rc = published_has_originals(&pending, source, job->known.to, job->known.table, err);

	if (rc || !pending)
		return rc;
	return error_set(
		err, VCS_EINVALID,
		"%s has published originals that its table lacks; run `vcs map build --compat=%s` there first",
		source->common_dir, job->known.to->name);
}

int refs_prepare(struct ref_list *refs, struct job *job, struct vcs_error *err)
{
	struct odb_reader reader = { .odb = job->input.source->odb };
	const struct rekey_undo undo = { .repo = job->input.source,
					 .reader = &reader,
					 .shallow = &job->shallow,
					 .from = job->known.from,
					 .to = job->known.to,
					 .dropped = &job->omit };
	int rc = check_replace_base(refs, err);

	if (!rc)
		rc = check_originals_are_recorded(job, err);
	if (!rc)
		rc = refs_drop_aliases(refs, job->input.source, job->known.to, err);
	for (size_t i = 0; !rc && i < refs->count; i++)
		if (holds_notes(&refs->refs[i]))
			rc = notes_rekey_undo(&refs->refs[i].id, &undo, err);
	odb_reader_release(&reader);
	return rc;
}

char *ref_new_name(const char *name, const struct job *job)
{
	struct vcs_oid old_id, new_id;

	if (!replace_ref_target(&old_id, name, job->known.from))
		return strdup(name);
	return replace_ref_renamed(
		name, &old_id, known_new_id(&new_id, job, &old_id) ? &new_id : NULL, job->known.to);
}

static int rename_ref(char **name, const struct job *job, struct vcs_error *err)
{
	char *renamed;

	if (!*name || !string_starts_with(ref_name_in_namespace(*name), REPLACE_PREFIX))
		return 0;
	renamed = ref_new_name(*name, job);
	if (!renamed)
		return error_no_memory(err);
	free(*name);
	*name = renamed;
	return 0;
}

struct rewriter {
	const struct job *job;
	const struct ref_list *earlier; /* may be NULL */
	struct odb_reader reader;
	struct new_objects *objects;
};

static int rewrite_notes(struct ref *ref, const struct vcs_oid *old_id, struct rewriter *self,
			 struct vcs_error *err)
{
	const struct ref *earlier = self->earlier ? ref_list_find(self->earlier, ref->name) : NULL;
	const struct vcs_oid translated = ref->id;
	bool current = false;
	int rc = 0;

	if (earlier && !earlier->target)
		rc = notes_rekey_is_current(&current, &earlier->id, &self->reader, self->job,
					    old_id, err);
	if (current)
		ref->id = earlier->id;
	else if (!rc)
		rc = notes_rekey(&ref->id, self->objects, &self->reader, self->job, old_id, err);
	/* The server's commit that re-keys them descends from this one. */
	if (rc == VCS_ENOTFOUND && self->job->input.source->partial_clone) {
		ref->id = translated;
		return report_warn(
			self->job->report, err,
			"the notes in %s keep their old ids, as this partial clone lacks their trees; `git fetch origin %s:%s` brings the server's",
			ref->name, ref->name, ref->name);
	}
	return rc ? error_wrap(err, rc, "cannot re-key the notes in %s", ref->name) : 0;
}

static int rewrite_id(struct ref *ref, struct rewriter *self, struct vcs_error *err)
{
	const struct job *job = self->job;
	const struct vcs_oid old_id = ref->id;

	if (!known_new_id(&ref->id, job, &old_id))
		return error_set(err, VCS_ECORRUPT, "%s names %s, which was not converted",
				 ref->name, oid_hex(&old_id, job->known.from).text);
	ref->peeled = pipeline_new_peeled(job->pipeline, &old_id);
	return holds_notes(ref) ? rewrite_notes(ref, &old_id, self, err) : 0;
}

static int check_ref_names_differ(const struct ref_list *sorted, const struct job *job,
				  struct vcs_error *err)
{
	for (size_t i = 1; i < sorted->count; i++)
		if (!strcmp(sorted->refs[i - 1].name, sorted->refs[i].name))
			return error_set(
				err, VCS_ECONFLICT,
				"two replace refs would both be named %s; `%s` in %s lists them under their old names; rename one",
				sorted->refs[i].name,
				advice_for(job->input.source->hash, "git for-each-ref refs/replace",
					   "vcs show-ref"),
				job->input.source->common_dir);
	return 0;
}

/* Without a table, as in a mirror clone, only the new ids tell an alias from another ref. */
static void drop_late_aliases(struct ref_list *refs, const struct vcs_hash *hash)
{
	size_t kept = 0;

	for (size_t i = 0; i < refs->count; i++) {
		struct ref *ref = &refs->refs[i];

		if (!ref->target && alias_name_fits(ref->name, &ref->id, hash))
			ref_release(ref);
		else
			refs->refs[kept++] = *ref;
	}
	refs->count = kept;
}

int refs_rewrite_again(struct ref_list *refs, struct new_objects *made,
		       const struct ref_list *earlier, const struct job *job, struct vcs_error *err)
{
	struct rewriter self = { .job = job,
				 .earlier = earlier,
				 .reader = { .odb = job->input.source->odb },
				 .objects = made };
	int rc = 0;

	made->hash = job->known.to;
	for (size_t i = 0; !rc && i < refs->count; i++) {
		struct ref *ref = &refs->refs[i];

		rc = ref->target ? rename_ref(&ref->target, job, err) : rewrite_id(ref, &self, err);
		if (!rc)
			rc = rename_ref(&ref->name, job, err);
	}
	if (!rc)
		drop_late_aliases(refs, job->known.to);
	ref_list_sort(refs);
	odb_reader_release(&self.reader);
	return rc ? rc : check_ref_names_differ(refs, job, err);
}

int refs_rewrite(struct ref_list *refs, const struct job *job, const char *objects_dir,
		 struct vcs_error *err)
{
	struct new_objects made = { .sharing = job->input.sharing };
	int rc = refs_rewrite_again(refs, &made, NULL, job, err);

	if (!rc && objects_dir)
		rc = new_objects_store(&made, objects_dir, err);
	new_objects_release(&made);
	return rc;
}
