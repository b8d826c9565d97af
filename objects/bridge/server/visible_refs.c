#include "objects/bridge/server/visible_refs.h"

#include <stdlib.h>

#include "objects/repo/refs/name.h"

static int load_namespace(char **out, struct vcs_error *err)
{
	const char *value = getenv("GIT_NAMESPACE");
	struct buffer prefix = { 0 };

	for (const char *rest = value; rest && *(rest += strspn(rest, "/"));) {
		size_t size = strcspn(rest, "/");

		buffer_printf(&prefix, "refs/namespaces/%.*s/", (int)size, rest);
		rest += size;
	}
	*out = buffer_detach(&prefix);
	if (!*out)
		return error_no_memory(err);
	if (value && *value && (!**out || !refname_is_valid(span_of(*out, strlen(*out) - 1))))
		return error_set(err, VCS_EINVALID,
				 "GIT_NAMESPACE is '%s', which cannot be part of a ref's name",
				 value);
	return 0;
}

static int add_pattern(struct string_list *patterns, const struct config_entry *entry,
		       struct vcs_error *err)
{
	const char *text = "";
	int rc = config_entry_string(&text, entry, err);
	struct span pattern = span_of_string(text);

	while (pattern.size && pattern.data[pattern.size - 1] == '/')
		pattern.size--;
	return rc ? rc : string_list_adopt(patterns, string_from_span(pattern), err);
}

int ref_visibility_load(struct ref_visibility *out, const struct vcs_repo *repo,
			const char *section, struct vcs_error *err)
{
	int rc = load_namespace(&out->prefix, err);

	/* The two keys share one order, in which the last match wins. */
	for (size_t i = 0; !rc && i < repo->config->count; i++) {
		const struct config_entry *entry = &repo->config->entries[i];
		struct span key = span_of_string(entry->key);

		if ((cursor_skip_prefix(&key, "transfer") || cursor_skip_prefix(&key, section)) &&
		    span_is(key, ".hiderefs"))
			rc = add_pattern(&out->patterns, entry, err);
	}
	return rc;
}

void ref_visibility_release(struct ref_visibility *visibility)
{
	free(visibility->prefix);
	visibility->prefix = NULL;
	string_list_release(&visibility->patterns);
}

/* Whether @pattern is @prefix and @name together, or a directory of that. */
static bool covers(const char *pattern, const char *prefix, const char *name)
{
	struct span rest = span_of_string(pattern);

	if (!cursor_skip_prefix(&rest, prefix))
		return string_starts_with(prefix, pattern) && prefix[rest.size] == '/';
	return !strncmp(name, (const char *)rest.data, rest.size) &&
	       (!name[rest.size] || name[rest.size] == '/');
}

bool ref_is_hidden(const struct ref_visibility *visibility, const char *name)
{
	for (size_t i = visibility->patterns.count; i--;) {
		const char *pattern = visibility->patterns.items[i];
		bool reveals = *pattern == '!';
		bool full_name = pattern[reveals] == '^';

		if (covers(pattern + reveals + full_name, full_name ? visibility->prefix : "",
			   name))
			return !reveals;
	}
	return false;
}

static char *within_namespace(const struct ref_visibility *visibility, char *name)
{
	if (!name || !string_starts_with(name, visibility->prefix))
		return NULL;
	return name + strlen(visibility->prefix);
}

static int add_ref(struct ref_list *visible, struct ref_list *hidden,
		   const struct ref_visibility *visibility, const struct vcs_repo *repo,
		   const struct ref *stored, struct vcs_error *err)
{
	struct ref ref = *stored;
	struct ref_list *list;
	char *end = NULL;
	int rc = 0;

	ref.name = within_namespace(visibility, stored->name);
	if (!ref.name)
		return 0;
	list = ref_is_hidden(visibility, ref.name) ? hidden : visible;
	if (list && stored->target) {
		rc = refs_resolve_name(&end, repo, stored->name, err);
		if (!rc)
			rc = refs_resolve(&ref.id, repo, end, err);
		ref.target = within_namespace(visibility, end);
		if (rc == VCS_ENOTFOUND) {
			ref.id = (struct vcs_oid){ { 0 } };
			if (!ref.target || strcmp(ref.name, "HEAD") != 0)
				list = NULL;
			rc = 0;
		}
	}
	if (!rc && list)
		rc = ref_list_add(list, &ref, err);
	free(end);
	return rc;
}

int visible_refs_list(struct ref_list *visible, struct ref_list *hidden,
		      const struct ref_visibility *visibility, const struct vcs_repo *repo,
		      struct vcs_error *err)
{
	struct ref_list all = { 0 };
	struct ref head = { 0 };
	int rc = refs_list(&all, repo, err);

	/* A namespace's HEAD is under "refs/", so it is among the rest. */
	if (!rc && !*visibility->prefix) {
		rc = refs_read(&head, repo, "HEAD", err);
		if (!rc)
			rc = add_ref(visible, hidden, visibility, repo, &head, err);
	}
	for (size_t i = 0; !rc && i < all.count; i++)
		rc = add_ref(visible, hidden, visibility, repo, &all.refs[i], err);
	ref_release(&head);
	ref_list_release(&all);
	return rc;
}
