#include "cli/migrate/plan.h"

#include <stdlib.h>

#include "cli/convert_report.h"
#include "objects/bridge/wire/url.h"

static void print_name(struct json *json, const char *key, const struct migration_plan *plan,
		       size_t repo)
{
	json_string(json, key, repo == PLAN_NONE ? NULL : plan->repos[repo].name);
}

static void print_repo(struct json *json, const struct migration_plan *plan,
		       const struct planned_repo *repo)
{
	json_begin_object(json, NULL);
	json_string(json, "name", repo->name);
	json_uint(json, "level", repo->level + 1);
	json_string(json, "hash", repo->hash ? repo->hash->name : NULL);
	json_bool(json, "bare", repo->bare);
	json_bool(json, "converted", repo->converted);
	json_uint(json, "objects", repo->objects);
	json_uint(json, "bytes", repo->bytes);
	print_name(json, "borrows_from", plan, repo->lender);
	print_name(json, "inside", plan, repo->container);
	json_begin_array(json, "needs");
	for (size_t i = 0; i < repo->submodule_count; i++)
		print_name(json, NULL, plan, repo->submodules[i]);
	json_end_array(json);
	json_strings(json, "problems", &repo->problems);
	json_end_object(json);
}

static void print_outside(struct json *json, const struct migration_plan *plan,
			  const struct outside_commits *outside)
{
	char *url = outside->url ? url_shown(outside->url) : NULL;

	json_begin_object(json, NULL);
	json_string(json, "url", url);
	print_name(json, "repository", plan, outside->repo);
	json_string(json, "path", outside->path);
	json_uint(json, "commits", outside->count);
	json_string(json, "example",
		    oid_hex(&outside->example, plan->repos[outside->repo].hash).text);
	print_name(json, "namesake", plan, outside->namesake);
	json_end_object(json);
	free(url);
}

void plan_print_json(struct json *json, const struct migration_plan *plan)
{
	json_begin_array(json, "order");
	for (size_t i = 0; i < plan->count; i++)
		print_repo(json, plan, &plan->repos[i]);
	json_end_array(json);
	json_begin_array(json, "outside");
	for (size_t i = 0; i < plan->outside_count; i++)
		print_outside(json, plan, &plan->outside[i]);
	json_end_array(json);
	json_begin_array(json, "links");
	for (size_t i = 0; i < plan->link_count; i++) {
		json_begin_object(json, NULL);
		json_string(json, "name", plan->links[i].name);
		json_string(json, "target", plan->links[i].target);
		json_end_object(json);
	}
	json_end_array(json);
	json_strings(json, "warnings", &plan->warnings);
}
