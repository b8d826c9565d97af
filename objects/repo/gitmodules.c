#include "objects/repo/gitmodules.h"

#include "objects/format/syntax/submodule_rules.h"
#include "objects/repo/config/parse.h"

static bool is_safe_url(const struct config_item *item)
{
	return item->kind == CONFIG_ITEM_ENTRY && item->value &&
	       string_starts_with(item->key, "submodule.") && string_ends_with(item->key, ".url") &&
	       submodule_url_is_safe(item->value);
}

int gitmodules_add_urls(struct string_list *urls, struct span text, struct vcs_error *err)
{
	struct config_parser parser = { .origin = ".gitmodules", .text = text };
	struct config_item item;
	int rc = 0;

	while (!rc && !(rc = config_parser_next(&item, &parser, err)) &&
	       item.kind != CONFIG_ITEM_END)
		if (is_safe_url(&item) && !string_list_contains(urls, item.value))
			rc = string_list_add(urls, item.value, err);
	config_parser_release(&parser);
	return rc == VCS_EINVALID ? 0 : rc;
}
