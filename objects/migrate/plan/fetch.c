#include "objects/migrate/plan/fetch.h"

#include "objects/bridge/client/fetch/submodules.h"

struct warnings {
	struct string_list *list;
	bool lost;
};

static void keep_warning(void *context, const char *text)
{
	struct warnings *warnings = context;

	if (string_list_add(warnings->list, text, NULL))
		warnings->lost = true;
}

static int list_urls(struct string_list *urls, const struct migration_plan *plan,
		     struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < plan->outside_count; i++) {
		const char *url = plan->outside[i].url;

		if (url && (!urls->count || strcmp(url, urls->items[urls->count - 1]) != 0))
			rc = string_list_add(urls, url, err);
	}
	return rc;
}

int migration_fetch_outside(struct string_list *paths, struct migration_plan *plan, const char *dir,
			    const struct convert_options *options, struct vcs_error *err)
{
	struct warnings warnings = { .list = &plan->warnings };
	struct bridge bridge = { .output = { options->progress, keep_warning,
					     .context = &warnings } };
	struct remote remote = { plan->dir, plan->dir, .output = bridge.output };
	struct string_list urls = { 0 }, *mirrors = &bridge.options.submodules;
	struct config *config = NULL;
	int rc = list_urls(&urls, plan, err);

	if (!rc)
		rc = config_load(&config, NULL, err);
	remote.config = config;
	if (!rc)
		rc = submodules_fetch(&bridge, &remote, &urls, dir, err);
	for (size_t i = 0; !rc && i < mirrors->count; i++)
		rc = string_list_add(paths, mirrors->items[i], err);
	string_list_release(mirrors);
	string_list_release(&urls);
	config_free(config);
	return !rc && warnings.lost ? error_no_memory(err) : rc;
}
