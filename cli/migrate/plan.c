#include "cli/migrate/plan.h"

#include <stdlib.h>

#include "cli/support/human.h"
#include "cli/support/message.h"
#include "cli/support/output.h"
#include "objects/bridge/wire/url.h"

#define MAX_NAME_WIDTH 40
#define MAX_NAMES_SHOWN 5

static int name_width(const struct migration_plan *plan)
{
	size_t width = 0;

	for (size_t i = 0; i < plan->count; i++)
		width = MAX_OF(width, strlen(plan->repos[i].name));
	return (int)MIN_OF(width, MAX_NAME_WIDTH);
}

static void describe(struct buffer *out, const struct migration_plan *plan,
		     const struct planned_repo *repo)
{
	buffer_printf(out, "%s object%s, %s", human_count(repo->objects).text,
		      plural(repo->objects), human_size(repo->bytes).text);
	if (repo->converted)
		buffer_append_string(out, plan->new_dir ? "; has a copy" : "; converted");
	if (repo->lender != PLAN_NONE)
		buffer_printf(out, "; borrows from %s", plan->repos[repo->lender].name);
	for (size_t i = 0; i < MIN_OF(repo->submodule_count, MAX_NAMES_SHOWN); i++)
		buffer_printf(out, "%s %s", i ? "," : "; needs",
			      plan->repos[repo->submodules[i]].name);
	if (repo->submodule_count > MAX_NAMES_SHOWN)
		buffer_printf(out, " and %zu more", repo->submodule_count - MAX_NAMES_SHOWN);
}

int plan_print(const struct migration_plan *plan, struct vcs_error *err)
{
	int width = name_width(plan), rc = 0;
	struct buffer text = { 0 };

	for (size_t i = 0; !rc && i < plan->count; i++) {
		const struct planned_repo *repo = &plan->repos[i];

		if (!i || repo->level != repo[-1].level)
			output_line("Level %u", repo->level + 1);
		buffer_clear(&text);
		if (repo->hash)
			describe(&text, plan, repo);
		else
			buffer_append_string(&text, "does not open");
		output_line("  %-*s  %s", width, repo->name, buffer_string(&text));
		for (size_t j = 0; j < repo->problems.count; j++)
			output_line("    problem: %s", repo->problems.items[j]);
		rc = buffer_check(&text, err);
	}
	for (size_t i = 0; !rc && i < plan->link_count; i++)
		output_line("Link %s -> %s", plan->links[i].name, plan->links[i].target);
	buffer_release(&text);
	return rc;
}

static void print_user(const struct migration_plan *plan, const struct outside_commits *outside)
{
	const struct planned_repo *repo = &plan->repos[outside->repo];

	message("    %s names %zu commit%s %s%s, such as %s", repo->name, outside->count,
		plural(outside->count), outside->path ? "at " : "beyond its shallow boundary",
		outside->path ? outside->path : "", oid_hex(&outside->example, repo->hash).text);
}

/* Returns the end of those that have the URL of @first. */
static size_t print_url(const struct migration_plan *plan, size_t first)
{
	const struct outside_commits *outside = plan->outside;
	const char *url = outside[first].url;
	char *shown = url ? url_shown(url) : NULL;
	size_t end = first;

	if (outside[first].namesake != PLAN_NONE)
		message("  %s (%s has that name, but not these commits)", shown ? shown : "",
			plan->repos[outside[first].namesake].name);
	else
		message("  %s", shown ? shown : "with no URL");
	for (; end < plan->outside_count &&
	       (!url || (outside[end].url && !strcmp(outside[end].url, url)));
	     end++)
		if (end - first < MAX_NAMES_SHOWN)
			print_user(plan, &outside[end]);
	if (end - first > MAX_NAMES_SHOWN)
		message("    and %zu more", end - first - MAX_NAMES_SHOWN);
	free(shown);
	return end;
}

static bool is_local(const char *url)
{
	return url && (url_is_path(url) || string_starts_with(url, "file://"));
}

static void print_choices(const struct migration_plan *plan, const struct vcs_hash *hash,
			  bool can_fetch)
{
	bool has_url = plan->outside[0].url, has_local = false;

	for (size_t i = 0; i < plan->outside_count; i++)
		has_local |= is_local(plan->outside[i].url);
	message("Their new ids are needed. Choose, and run this again:");
	message("  Supply them: put a clone in the folder, or add --submodule=REPO or --map=FILE");
	if (has_url && can_fetch)
		message("  Fetch them for their ids alone: add --fetch-submodules%s",
			has_local ? " (a local URL needs protocol.file.allow=always)" : "");
	if (has_url) {
		message("  Reach them through the bridge, as clones can from then on:");
		message("    git -c vcs.objectFormat=%s clone --bare vcs::URL REPO, and add --submodule=REPO",
			hash->name);
	}
	message("  Only if they are lost for good: add --missing=pad, whose ids fit no converted submodule");
}

static int print_outside(const struct migration_plan *plan, const struct vcs_hash *hash,
			 bool can_fetch, struct vcs_error *err)
{
	int rc = plan->outside_count ? output_flush(err) : 0;

	if (rc || !plan->outside_count)
		return rc;
	message("These commits are in no repository under %s:", plan->dir);
	for (size_t i = 0; i < plan->outside_count;)
		i = print_url(plan, i);
	print_choices(plan, hash, can_fetch);
	return 0;
}

int plan_print_outside(const struct migration_plan *plan, const struct vcs_hash *hash,
		       struct vcs_error *err)
{
	return print_outside(plan, hash, true, err);
}

int plan_print_outside_of_jobs(const struct migration_plan *plan, const struct vcs_hash *hash,
			       struct vcs_error *err)
{
	return print_outside(plan, hash, false, err);
}
