#include "objects/convert/state/annex.h"

#include "lib/dir_tree.h"
#include "objects/convert/aliases/plan.h"
#include "objects/repo/format.h"
#include "objects/revision/revision.h"

#define EXPORT_LOG "export.log"

/* A line is a time, two UUIDs, the exported tree, and any trees whose export was cut short. */
static int add_trees(struct oid_set *out, struct span log, const struct vcs_hash *hash,
		     struct vcs_error *err)
{
	struct span line, word;
	struct vcs_oid id;
	int rc = 0;

	while (!rc && cursor_take_line(&line, &log))
		while (!rc && cursor_take_until(&word, &line, ' ')) {
			struct span rest = line;

			if (cursor_take_oid(&id, &rest, hash) &&
			    (!rest.size || span_starts_with(rest, " ")))
				rc = oid_set_add(NULL, NULL, out, &id, err);
		}
	return rc;
}

static int read_committed_log(struct buffer *out, struct revision_parser *parser,
			      const char *branch, struct vcs_error *err)
{
	enum vcs_object_type type;
	struct path revision;
	struct vcs_oid id;
	int rc = path_format(&revision, err, "%s:" EXPORT_LOG, branch);

	if (!rc)
		rc = revision_parse(&id, parser, revision.text, err);
	return rc ? rc : odb_read(out, &type, &parser->reader, &id, err);
}

int annex_list_trees(struct oid_set *out, struct vcs_repo *repo, struct vcs_error *err)
{
	const struct vcs_oid empty_tree = empty_tree_id(repo->hash);
	struct revision_parser parser = { .repo = repo };
	struct ref_list refs = { 0 };
	struct buffer log = { 0 };
	struct vcs_oid tip;
	struct path journal;
	int rc;

	rc = dir_has(repo->common_dir, "annex") ?
		     0 :
		     refs_resolve(&tip, repo, "refs/heads/git-annex", err);
	if (rc)
		return rc == VCS_ENOMEM ? rc : 0;
	rc = repo->hash == hash_sha1() ? oid_set_add(NULL, NULL, out, &empty_tree, err) : 0;
	if (!rc)
		rc = path_join(&journal, repo->common_dir, "annex/journal/" EXPORT_LOG, err);
	if (!rc)
		rc = file_read(&log, journal.text, err);
	if (!rc)
		rc = add_trees(out, buffer_span(&log), repo->hash, err);
	if (rc != VCS_ENOMEM)
		rc = refs_list(&refs, repo, err);
	/* It merges the branches of remotes into its own when it next runs. */
	for (size_t i = 0; rc != VCS_ENOMEM && i < refs.count; i++) {
		if (!string_ends_with(refs.refs[i].name, "/git-annex"))
			continue;
		rc = read_committed_log(&log, &parser, refs.refs[i].name, err);
		if (!rc)
			rc = add_trees(out, buffer_span(&log), repo->hash, err);
	}
	buffer_release(&log);
	ref_list_release(&refs);
	revision_parser_release(&parser);
	return rc == VCS_ENOMEM ? rc : 0;
}

static int write_aliases(struct vcs_repo *repo, const struct oid_list *trees,
			 const struct vcs_hash *old_hash, struct vcs_error *err)
{
	struct alias_plan plan = { 0 };
	const struct map_set *maps;
	int rc = repo_maps(&maps, repo, err);

	if (rc || !map_set_find(maps, old_hash))
		return rc;
	rc = alias_plan_begin(&plan, repo, maps, old_hash, err);
	for (size_t i = 0; !rc && i < trees->count; i++) {
		const struct oid_hex hex = oid_hex(&trees->ids[i], old_hash);

		rc = alias_plan_add(NULL, &plan, span_of_string(hex.text), err);
	}
	if (!rc)
		rc = alias_plan_apply(&plan, true, err);
	alias_plan_release(&plan);
	return rc;
}

int annex_write_aliases(const struct job *job, const char *dir, struct vcs_error *err)
{
	struct vcs_repo *repo = NULL;
	struct oid_set trees = { 0 };
	/* A server that only holds the branch runs no git-annex. */
	const bool wanted =
		git_knows(job->known.to) && dir_has(job->input.source->common_dir, "annex");
	int rc = wanted ? annex_list_trees(&trees, job->input.source, err) : 0;

	if (!rc && trees.list.count)
		rc = repo_open(&repo, dir, err);
	if (repo)
		rc = write_aliases(repo, &trees.list, job->known.from, err);
	repo_free(repo);
	oid_set_release(&trees);
	return rc;
}
