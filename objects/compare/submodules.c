#include "objects/compare/submodules.h"

#include <stdlib.h>

#include "objects/compare/walk.h"
#include "objects/repo/modules.h"

struct submodule_pairs {
	struct compare_report *report;
	const struct compare_options *options;
	struct string_list paths[2];
	size_t given;	     /* how many of them the options named */
	struct oid_set done; /* digests of the pairs of commits that were compared */
};

static bool is_open_gitlink(const struct compare_finding *finding)
{
	return finding->class == COMPARE_UNCHECKED && !strcmp(finding->kind, "gitlink");
}

static struct vcs_oid key_of(const struct compare_finding *finding)
{
	return object_id(hash_sha256(), VCS_OBJECT_BLOB,
			 span_of(finding->ids, sizeof(finding->ids)));
}

static int add_paths(struct submodule_pairs *pairs, const char *old, const char *new,
		     struct vcs_error *err)
{
	int rc = string_list_add(&pairs->paths[OLD], old, err);

	return rc ? rc : string_list_add(&pairs->paths[NEW], new, err);
}

/* Those that lie at one place below both. */
static int add_modules(struct submodule_pairs *pairs, const char *old, const char *new,
		       struct vcs_error *err)
{
	struct string_list modules = { 0 };
	struct path twin;
	int rc = modules_list(&modules, old, err);

	for (size_t i = modules.count; !rc && i--;) {
		if (!string_starts_with(modules.items[i], old))
			continue;
		rc = path_format(&twin, err, "%s%s", new, modules.items[i] + strlen(old));
		if (!rc && path_is_directory(twin.text))
			rc = add_paths(pairs, modules.items[i], twin.text, err);
	}
	string_list_release(&modules);
	return rc;
}

/* Lists the places in the report of the open gitlinks whose commits the first @count of @repos
 * hold. */
static int list_held(struct numbers *out, const struct submodule_pairs *pairs,
		     struct vcs_repo *const repos[2], int count, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < pairs->report->finding_count; i++) {
		const struct compare_finding *finding = &pairs->report->findings[i];
		struct vcs_oid key;

		if (!is_open_gitlink(finding))
			continue;
		key = key_of(finding);
		if (oid_set_contains(&pairs->done, &key))
			continue;
		for (int which = OLD; !rc && which < count; which++)
			rc = odb_exists(repos[which]->odb, &finding->ids[which], err);
		rc = rc ? (rc == VCS_ENOTFOUND ? 0 : rc) : numbers_add(out, (uint32_t)i, err);
	}
	return rc;
}

static int adopt_findings(struct compare_report *report, const struct compare_report *inner,
			  char *submodule, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < inner->finding_count; i++) {
		struct compare_finding finding = inner->findings[i];

		finding.submodule = submodule;
		rc = compare_report_add(report, finding, err, "%s", finding.message);
	}
	return rc;
}

static int compare_commits(struct submodule_pairs *pairs, struct vcs_repo *const repos[2],
			   const struct numbers *held, struct vcs_error *err)
{
	struct compare_report inner = { 0 };
	struct comparison comparison = { .report = &inner, .options = pairs->options };
	int rc = comparison_begin(&comparison, repos[OLD], repos[NEW], err);

	for (size_t i = 0; !rc && i < held->count; i++) {
		const struct compare_finding *gitlink = &pairs->report->findings[held->items[i]];
		const struct vcs_oid key = key_of(gitlink);

		rc = oid_set_add(NULL, NULL, &pairs->done, &key, err);
		if (!rc)
			rc = comparison_add(&comparison, (struct compare_step){ .from = NO_STEP },
					    gitlink->ids, err);
	}
	if (!rc)
		rc = comparison_walk(&comparison, err);
	if (!rc)
		rc = comparison_finish(&comparison, err);
	if (!rc)
		rc = adopt_findings(pairs->report, &inner, repos[NEW]->git_dir, err);
	comparison_release(&comparison);
	compare_report_release(&inner);
	return rc;
}

/* Sets *@progressed if the pair @index holds the commits of any open gitlink. */
static int try_pair(bool *progressed, struct submodule_pairs *pairs, size_t index, bool in_both,
		    struct vcs_error *err)
{
	struct vcs_repo *repos[2] = { 0 };
	struct numbers held = { 0 };
	bool fits = true;
	int rc = 0;

	for (int which = OLD; !rc && which <= NEW; which++) {
		const struct vcs_hash *hash = pairs->report->hashes[which];

		rc = repo_open(&repos[which], pairs->paths[which].items[index], err);
		fits = fits && !rc && repos[which]->hash == hash;
		if (!rc && !fits && index < pairs->given)
			rc = error_set(
				err, VCS_EINVALID,
				"the submodule %s uses %s, but %s uses %s; name one under that hash",
				pairs->paths[which].items[index], repos[which]->hash->name,
				compare_side_name(which), hash->name);
	}
	/* A backup has only a bare folder for a submodule that was left alone. */
	if (rc == VCS_ENOTFOUND && index >= pairs->given)
		rc = 0;
	if (!rc && fits)
		rc = list_held(&held, pairs, repos, in_both ? 2 : 1, err);
	if (!rc && held.count) {
		*progressed = true;
		rc = compare_commits(pairs, repos, &held, err);
	}
	free(held.items);
	repo_free(repos[OLD]);
	repo_free(repos[NEW]);
	return rc;
}

/* Submodules have gitlinks too. A commit counts as missing once no other pair has it. */
static int try_pairs(struct submodule_pairs *pairs, struct vcs_error *err)
{
	bool progressed = true;
	int rc = 0;

	while (!rc && progressed) {
		progressed = false;
		for (size_t i = 0; !rc && i < pairs->paths[OLD].count; i++)
			rc = try_pair(&progressed, pairs, i, true, err);
		for (size_t i = 0; !rc && !progressed && i < pairs->paths[OLD].count; i++)
			rc = try_pair(&progressed, pairs, i, false, err);
	}
	return rc;
}

/* Returns how many findings it dropped. */
static size_t drop_checked(struct compare_report *report, const struct oid_set *done)
{
	const size_t count = report->finding_count;

	report->finding_count = 0;
	for (size_t i = 0; i < count; i++) {
		struct compare_finding *finding = &report->findings[i];
		const struct vcs_oid key = key_of(finding);

		if (is_open_gitlink(finding) && oid_set_contains(done, &key)) {
			report->counts[finding->class]--;
			compare_finding_release(finding);
		} else {
			report->findings[report->finding_count++] = *finding;
		}
	}
	return count - report->finding_count;
}

static void release_pairs(struct submodule_pairs *pairs)
{
	string_list_release(&pairs->paths[OLD]);
	string_list_release(&pairs->paths[NEW]);
	oid_set_release(&pairs->done);
}

int compare_submodules(struct compare_report *report, const struct vcs_repo *old,
		       const struct vcs_repo *new, const struct compare_options *options,
		       struct vcs_error *err)
{
	struct submodule_pairs pairs = { report, options, .given = options->old_submodules.count };
	int rc = 0;

	for (size_t i = 0; !rc && i < pairs.given; i++)
		rc = add_paths(&pairs, options->old_submodules.items[i],
			       options->new_submodules.items[i], err);
	if (!rc)
		rc = add_modules(&pairs, old->common_dir, new->common_dir, err);
	if (!rc)
		rc = try_pairs(&pairs, err);
	if (pairs.done.list.count)
		drop_checked(report, &pairs.done);
	report->checked_gitlinks = pairs.done.list.count;
	release_pairs(&pairs);
	return rc;
}

int compared_set_add(struct compared_set *set, struct compare_report *report,
		     const struct vcs_repo *old, const struct vcs_repo *new, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(set->reports, set->capacity, set->count + 1, err);

	if (!rc)
		rc = string_list_add(&set->paths[OLD], old->git_dir, err);
	if (!rc)
		rc = string_list_add(&set->paths[NEW], new->git_dir, err);
	if (!rc)
		set->reports[set->count++] = report;
	return rc;
}

static bool has_same_hashes(const struct compare_report *a, const struct compare_report *b)
{
	return a->hashes[OLD] == b->hashes[OLD] && a->hashes[NEW] == b->hashes[NEW];
}

static int pool_gitlinks(struct compare_report *pool, const struct compare_report *report,
			 struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < report->finding_count; i++)
		if (is_open_gitlink(&report->findings[i]))
			rc = compare_report_add(pool, report->findings[i], err, "%s",
						report->findings[i].message);
	return rc;
}

/* Reports @difference at each gitlink of @report that has the same two ids. */
static int blame_gitlinks(bool *found, struct compare_report *report,
			  const struct compare_finding *difference, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < report->finding_count; i++) {
		struct compare_finding finding = report->findings[i];

		if (!is_open_gitlink(&finding) ||
		    !oid_equal(&finding.ids[OLD], &difference->ids[OLD]) ||
		    !oid_equal(&finding.ids[NEW], &difference->ids[NEW]))
			continue;
		*found = true;
		finding.class = difference->class;
		finding.kind = difference->kind;
		finding.submodule = difference->submodule;
		rc = compare_report_add(report, finding, err, "%s", difference->message);
	}
	return rc;
}

/* A difference that lies deeper than a gitlink's own commit goes to the submodule's report. */
static int hand_out(struct compared_set *set, const struct compare_report *pool,
		    const struct compare_finding *difference, struct vcs_error *err)
{
	bool found = false;
	int rc = 0;

	for (size_t i = 0; !rc && i < set->count; i++)
		if (has_same_hashes(set->reports[i], pool))
			rc = blame_gitlinks(&found, set->reports[i], difference, err);
	for (size_t i = 0; !rc && !found && i < set->count; i++) {
		found = !strcmp(set->paths[NEW].items[i], difference->submodule);
		if (found)
			rc = compare_report_add(set->reports[i], *difference, err,
						"below a gitlink: %s", difference->message);
	}
	if (!rc && !found)
		rc = error_set(err, VCS_ECONFLICT, "%s moved while it was compared; try again",
			       difference->submodule);
	return rc;
}

/* For the reports that have the hashes of @model. */
static int follow_gitlinks(struct compared_set *set, const struct compare_report *model,
			   const struct compare_options *options, struct vcs_error *err)
{
	struct compare_report pool = { .hashes = { model->hashes[OLD], model->hashes[NEW] } };
	struct submodule_pairs pairs = { &pool, .options = options };
	int rc = 0;

	for (size_t i = 0; !rc && i < set->count; i++) {
		if (!has_same_hashes(set->reports[i], &pool))
			continue;
		rc = pool_gitlinks(&pool, set->reports[i], err);
		if (!rc)
			rc = add_paths(&pairs, set->paths[OLD].items[i], set->paths[NEW].items[i],
				       err);
	}
	if (!rc && pool.finding_count)
		rc = try_pairs(&pairs, err);
	for (size_t i = 0; !rc && i < pool.finding_count; i++)
		if (pool.findings[i].class == COMPARE_DIFFERENCE)
			rc = hand_out(set, &pool, &pool.findings[i], err);
	for (size_t i = 0; !rc && i < set->count; i++)
		if (has_same_hashes(set->reports[i], &pool))
			set->reports[i]->checked_gitlinks +=
				drop_checked(set->reports[i], &pairs.done);
	release_pairs(&pairs);
	compare_report_release(&pool);
	return rc;
}

int compared_set_follow_gitlinks(struct compared_set *set, const struct compare_options *options,
				 struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < set->count; i++) {
		size_t first = 0;

		while (!has_same_hashes(set->reports[first], set->reports[i]))
			first++;
		if (first == i)
			rc = follow_gitlinks(set, set->reports[i], options, err);
	}
	return rc;
}

void compared_set_release(struct compared_set *set)
{
	string_list_release(&set->paths[OLD]);
	string_list_release(&set->paths[NEW]);
	free(set->reports);
	*set = (struct compared_set){ 0 };
}
