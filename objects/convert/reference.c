#include "objects/convert/reference.h"

#include <stdlib.h>

#include "lib/quote.h"
#include "lib/small_file.h"
#include "objects/convert/fresh.h"
#include "objects/map/borrow.h"
#include "objects/repo/foreign_alternates.h"
#include "objects/repo/shallow.h"

int reference_check_lenders(const struct vcs_repo *repo, struct vcs_error *err)
{
	const struct string_list *missing = odb_missing_alternates(repo->odb);
	struct odb_pack *packs = NULL;
	size_t count;
	int rc = odb_list_packs(&packs, &count, repo->odb, NULL, NULL, err);

	free(packs);
	if (!rc && missing->count)
		rc = error_set(err, VCS_ECORRUPT,
			       "the alternate %s is not there; correct %s/" ALTERNATES,
			       missing->items[0], repo->common_dir);
	return rc;
}

int reference_inherit_tables(struct vcs_repo *source, const struct vcs_hash *hash,
			     struct vcs_error *err)
{
	const struct map_set *maps;
	bool inherits = false;
	int rc = repo_maps(&maps, source, err);

	if (!rc)
		rc = map_is_borrowing(&inherits, source->common_dir, err);
	if (rc || inherits || map_set_find(maps, hash))
		return rc;
	return foreign_alternates_borrow_tables(source, err);
}

/* Either side's table will do. On the way back, the old parent has none. */
static int find_table(struct reference *self, struct vcs_repo *source, struct vcs_error *err)
{
	const struct map_set *maps;
	int rc = reference_inherit_tables(source, self->repo->hash, err);

	if (!rc)
		rc = repo_maps(&maps, source, err);
	self->table = map_set_find(self->repo->maps, source->hash);
	if (rc || self->table || map_set_find(maps, self->repo->hash))
		return rc;
	return error_set(
		err, VCS_EINVALID,
		"the reference %s has no table for %s; `vcs map build --compat=%s` there computes one",
		self->repo->common_dir, source->hash->name, source->hash->name);
}

static int check_fits(struct reference *self, const struct vcs_repo *source,
		      const struct vcs_hash *hash, struct vcs_error *err)
{
	const char *dir = self->repo->common_dir;
	const struct map_set *maps;
	int rc;

	if (!strcmp(dir, source->common_dir))
		return error_set(err, VCS_EINVALID,
				 "%s cannot be its own reference; name the converted lender", dir);
	if (self->repo->hash != hash)
		return error_set(
			err, VCS_EINVALID,
			"the reference %s uses %s, not %s; convert it first, and name the result",
			dir, self->repo->hash->name, hash->name);
	rc = reference_check_lenders(self->repo, err);
	if (rc)
		return error_wrap(err, rc, "cannot use the reference %s", dir);
	rc = repo_maps(&maps, self->repo, err);
	return rc ? rc : map_set_check_sums(maps, err);
}

/* In these, having a commit does not mean having its history. *@out is NULL for any other. */
static int find_incompleteness(const char **out, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct oid_set boundary = { 0 };
	int rc = shallow_read(&boundary, repo, err);

	*out = repo->partial_clone ? "a partial clone" : NULL;
	if (boundary.list.count)
		*out = "shallow";
	oid_set_release(&boundary);
	return rc;
}

static int has_relative_alternate(bool *out, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct span in, line;
	struct path path;
	int rc = path_join(&path, repo->common_dir, ALTERNATES, err);

	if (!rc)
		rc = file_read(&text, path.text, err);
	for (in = buffer_span(&text); !rc && cursor_take_line(&line, &in);) {
		cursor_skip_prefix(&line, "\"");
		if (line.size && !strchr("/#\r", line.data[0]))
			*out = true;
	}
	buffer_release(&text);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

int reference_open(struct reference **out, struct convert_report *report, struct vcs_repo *source,
		   const struct convert_options *options, struct vcs_error *err)
{
	const char *incomplete = NULL;
	struct reference *self;
	int rc;

	*out = NULL;
	if (!options->reference)
		return 0;
	self = calloc(1, sizeof(*self));
	if (!self)
		return error_no_memory(err);
	self->relative = options->relative_reference;
	rc = repo_open(&self->repo, options->reference, err);
	if (rc)
		rc = error_wrap(err, rc, "cannot use the reference");
	if (!rc)
		rc = check_fits(self, source, options->hash, err);
	if (!rc)
		rc = has_relative_alternate(&self->relative, source, err);
	if (!rc)
		rc = foreign_alternates_follow(source, err);
	if (!rc)
		rc = find_table(self, source, err);
	if (!rc)
		rc = find_incompleteness(&incomplete, self->repo, err);
	if (!rc && incomplete)
		rc = report_warn(report, err,
				 "the reference %s is %s, so nothing is borrowed from it",
				 self->repo->common_dir, incomplete);
	if (rc || incomplete)
		reference_free(self);
	else
		*out = self;
	return rc;
}

void reference_free(struct reference *reference)
{
	if (!reference)
		return;
	repo_free(reference->repo);
	free(reference->unshared.ids);
	free(reference);
}

static int add_tips_of(struct reachable *reachable, const struct vcs_repo *repo,
		       struct vcs_error *err)
{
	struct ref_list refs = { 0 };
	int rc = refs_list(&refs, repo, err);

	for (size_t i = 0; !rc && i < refs.count; i++)
		if (!refs.refs[i].target)
			rc = reachable_add_tip(reachable, &refs.refs[i].id, err);
	ref_list_release(&refs);
	return rc;
}

/* A lender that does not open vouches for nothing. */
int reference_add_lent_tips(struct reachable *reachable, const struct vcs_repo *repo,
			    struct vcs_error *err)
{
	struct string_list lenders = { 0 };
	int rc = map_list_lenders(&lenders, repo->common_dir, err);

	for (size_t i = 0; !rc && i < lenders.count; i++) {
		struct vcs_repo *lender = NULL;
		const char *incomplete = NULL;

		rc = repo_open(&lender, lenders.items[i], err);
		if (!rc)
			rc = find_incompleteness(&incomplete, lender, err);
		if (!rc && !incomplete && lender->hash == repo->hash)
			rc = add_tips_of(reachable, lender, err);
		if (rc != VCS_ENOMEM)
			rc = 0;
		repo_free(lender);
	}
	string_list_release(&lenders);
	return rc;
}

static int check_given_ids(const struct job *job, struct vcs_error *err)
{
	const struct oid_list *given = &job->known.old_ids.list;
	struct map_pair ours, theirs;

	for (size_t i = 0; job->reference->table && i < given->count; i++)
		if (map_table_find(&theirs, job->reference->table, MAP_OTHER, &given->ids[i]) &&
		    known_ids_find(&ours, &job->known, &given->ids[i]) &&
		    !oid_equal(&ours.other, &theirs.own))
			return error_set(
				err, VCS_ECONFLICT,
				"--map pairs %s with %s, but the reference %s has %s; leave one of the two out",
				oid_hex(&ours.own, job->known.from).text,
				oid_hex(&ours.other, job->known.to).text,
				job->reference->repo->common_dir,
				oid_hex(&theirs.own, job->known.to).text);
	return 0;
}

/*
 * git prunes what the refs of a lender do not reach, whoever borrows it, so the fork gets a copy of
 * that. A pool without refs, or whose objects are precious, is not meant to be pruned.
 */
static int find_unshared(bool *related, const struct job *job, struct vcs_error *err)
{
	struct vcs_repo *repo = job->reference->repo;
	struct reachable haves = { .repo = repo };
	int rc = add_tips_of(&haves, repo, err);
	bool keeps_all;

	if (!rc)
		rc = reference_add_lent_tips(&haves, repo, err);
	keeps_all = repo->precious_objects || !haves.tips.list.count;
	if (!rc)
		rc = job_find_unshared(&job->reference->unshared, related, job,
				       keeps_all ? NULL : &haves, err);
	reachable_release(&haves);
	return rc;
}

int reference_narrow(struct job *job, struct convert_report *report, struct vcs_error *err)
{
	struct reference *reference = job->reference;
	bool related = false;
	int rc = check_given_ids(job, err);

	job->known.target_table = reference->table;
	job->input.converted = reference->repo->odb;
	job->input.borrows = true;
	job->input.only = &reference->unshared;
	if (!rc)
		rc = find_unshared(&related, job, err);
	/* An empty fork goes on borrowing, for what is pushed to it later. */
	if (rc || related || !reference->unshared.count)
		return rc;
	rc = report_warn(
		report, err,
		"the reference %s has none of this history, so nothing is borrowed from it",
		reference->repo->common_dir);
	job->known.target_table = NULL;
	job->input.converted = NULL;
	job->input.only = NULL;
	job->reference = NULL;
	reference_free(reference);
	return rc;
}

int reference_write_alternates(const struct reference *reference, const char *dir, const char *name,
			       const char *home, struct vcs_error *err)
{
	struct buffer entry = { 0 }, text = { 0 };
	struct path store, own;
	int rc = path_join(&store, reference->repo->common_dir, "objects", err);

	if (!rc && home && reference->relative) {
		rc = path_join(&own, home, "objects/", err);
		if (!rc)
			path_append_relative(&entry, store.text + 1, own.text + 1);
	} else if (!rc) {
		buffer_append_string(&entry, store.text);
	}
	quote_path(&text, buffer_span(&entry), false);
	buffer_append_byte(&text, '\n');
	if (!rc)
		rc = buffer_check(&entry, err);
	if (!rc)
		rc = file_put_buffer(dir, name, &text, err);
	buffer_release(&entry);
	buffer_release(&text);
	return rc;
}

int reference_lend_tables(const struct reference *reference, const char *dir, struct vcs_error *err)
{
	int rc = map_borrow(dir, NULL, reference->repo->maps, err);

	return rc ? rc : repo_check_unswapped(reference->repo, err);
}
