#include "objects/convert/aliases/plan.h"

#include <stdlib.h>

#include "objects/repo/refs/update.h"

#define STAGED_IDENTITY "vcs <vcs@invalid> 0 +0000"

/* The digits, if any, by which git would find the ref @name, or which are its folder. */
static bool find_claimed_digits(struct span *out, const char *name)
{
	static const char *const folders[] = { "refs/tags/", "refs/heads/", "refs/remotes/",
					       ALIAS_PREFIX };
	struct oid_prefix unused;

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		struct span rest = span_of_string(name);

		if (!cursor_skip_prefix(&rest, folders[i]))
			continue;
		if (!cursor_take_until(out, &rest, '/'))
			*out = rest;
		else if (strcmp(folders[i], ALIAS_PREFIX) != 0 && !span_is(rest, "HEAD"))
			return false;
		return oid_prefix_parse(&unused, *out);
	}
	return false;
}

int alias_plan_begin(struct alias_plan *plan, struct vcs_repo *repo, const struct map_set *maps,
		     const struct vcs_hash *other, struct vcs_error *err)
{
	int rc = refs_list(&plan->refs, repo, err);
	struct span digits;

	plan->repo = repo;
	plan->maps = maps;
	plan->other = other;
	plan->table = map_set_find(maps, other);
	for (size_t i = 0; !rc && i < plan->refs.count; i++) {
		const struct ref *ref = &plan->refs.refs[i];

		if (ref_is_alias(ref, repo, maps, other))
			plan->present++;
		else if (find_claimed_digits(&digits, ref->name))
			rc = string_list_adopt(&plan->taken, string_from_span(digits), err);
	}
	string_list_sort(&plan->taken);
	return rc;
}

static int compare_text(const void *text, const void *item)
{
	return strcmp(text, *(char *const *)item);
}

static int would_shadow(bool *out, const struct alias_plan *plan, const struct ref *alias,
			const struct oid_prefix *digits, struct vcs_error *err)
{
	const struct string_list *taken = &plan->taken;

	*out = digits->digits == 2 * plan->repo->hash->digest_size ||
	       (taken->count && bsearch(alias->name + strlen(ALIAS_PREFIX), taken->items,
					taken->count, sizeof(*taken->items), compare_text));
	/* Nobody abbreviates to the length of an old id, and asking reads a directory. */
	if (*out || digits->digits == 2 * plan->other->digest_size)
		return 0;
	return alias_would_shadow(out, plan->repo, digits, &alias->id, err);
}

static int find_object(enum alias_obstacle *obstacle, struct vcs_oid *id,
		       const struct alias_plan *plan, const struct oid_prefix *digits,
		       struct vcs_error *err)
{
	const size_t full = 2 * plan->other->digest_size;
	struct map_pair pairs[2];
	size_t count = digits->digits <= full ?
			       map_table_find_prefix(pairs, ARRAY_SIZE(pairs), plan->table,
						     MAP_OTHER, digits) :
			       0;
	int rc = count == 1 ? odb_exists(plan->repo->odb, &pairs[0].own, err) : VCS_ENOTFOUND;

	*obstacle = ALIAS_POSSIBLE;
	if (!rc)
		*id = pairs[0].own;
	if (rc != VCS_ENOTFOUND)
		return rc;
	if (digits->digits != full ||
	    !alias_find_replaced(id, plan->repo, plan->table, &digits->id))
		*obstacle = count > 1 ? ALIAS_AMBIGUOUS : count ? ALIAS_ABSENT : ALIAS_UNKNOWN;
	return 0;
}

static int add_alias(enum alias_obstacle *obstacle, struct alias_plan *plan, struct ref *alias,
		     struct vcs_error *err)
{
	struct oid_prefix digits;
	bool shadows = false;
	int rc = 0;

	*obstacle = ALIAS_UNKNOWN;
	if (alias_name_parse(&digits, alias->name))
		rc = find_object(obstacle, &alias->id, plan, &digits, err);
	if (!rc && !*obstacle)
		rc = would_shadow(&shadows, plan, alias, &digits, err);
	if (shadows)
		*obstacle = ALIAS_SHADOWS;
	if (!rc && (shadows || *obstacle == ALIAS_AMBIGUOUS))
		return string_list_add(&plan->refused, alias->name + strlen(ALIAS_PREFIX), err);
	if (rc || *obstacle || ref_list_find(&plan->refs, alias->name))
		return rc;
	return ref_list_add(&plan->additions, alias, err);
}

int alias_plan_add(enum alias_obstacle *obstacle, struct alias_plan *plan, struct span digits,
		   struct vcs_error *err)
{
	char name[sizeof(ALIAS_PREFIX) + OID_MAX_HEX_SIZE] = ALIAS_PREFIX;
	enum alias_obstacle unused;

	if (digits.size && digits.size <= OID_MAX_HEX_SIZE)
		memcpy(name + strlen(ALIAS_PREFIX), digits.data, digits.size);
	return add_alias(obstacle ? obstacle : &unused, plan, &(struct ref){ .name = name }, err);
}

int alias_plan_remove(struct alias_plan *plan, bool all, struct vcs_error *err)
{
	struct oid_prefix digits;
	int rc = 0;

	for (size_t i = 0; !rc && i < plan->refs.count; i++) {
		const struct ref *ref = &plan->refs.refs[i];
		bool goes = all;

		if (!alias_name_parse(&digits, ref->name) ||
		    !ref_is_alias(ref, plan->repo, plan->maps, plan->other))
			continue;
		if (!all)
			rc = would_shadow(&goes, plan, ref, &digits, err);
		if (!rc && goes)
			rc = ref_list_add(&plan->removals, ref, err);
		plan->present -= goes;
	}
	return rc;
}

static void drop_repeats(struct alias_plan *plan)
{
	struct ref_list *refs = &plan->additions;
	struct string_list *words = &plan->refused;
	size_t kept = 0;

	ref_list_sort(refs);
	for (size_t i = 0; i < refs->count; i++) {
		if (kept && !strcmp(refs->refs[kept - 1].name, refs->refs[i].name))
			ref_release(&refs->refs[i]);
		else
			refs->refs[kept++] = refs->refs[i];
	}
	refs->count = kept;
	kept = 0;
	string_list_sort(words);
	for (size_t i = 0; i < words->count; i++) {
		if (kept && !strcmp(words->items[kept - 1], words->items[i]))
			free(words->items[i]);
		else
			words->items[kept++] = words->items[i];
	}
	words->count = kept;
}

int alias_plan_apply(struct alias_plan *plan, bool is_staged, struct vcs_error *err)
{
	const struct ref_list *additions = &plan->additions, *removals = &plan->removals;
	/* At once, they are packed: a file for each would slow every git command. */
	struct ref_transaction transaction = { .who = is_staged ? STAGED_IDENTITY : NULL,
					       .message = "vcs: alias of an old id",
					       .skip_hook = is_staged,
					       .at_once = true };
	struct ref_update *updates;
	int rc;

	drop_repeats(plan);
	updates = array_new(additions->count + removals->count, sizeof(*updates));
	if (!updates)
		return error_no_memory(err);
	for (size_t i = 0; i < additions->count; i++)
		updates[transaction.count++] =
			(struct ref_update){ additions->refs[i].name,
					     .new_id = additions->refs[i].id, .check_old = true };
	for (size_t i = 0; i < removals->count; i++)
		updates[transaction.count++] =
			(struct ref_update){ removals->refs[i].name, .check_old = true,
					     .old_id = removals->refs[i].id };
	transaction.updates = updates;
	rc = refs_update(plan->repo, &transaction, err);
	free(updates);
	return rc;
}

void alias_plan_release(struct alias_plan *plan)
{
	ref_list_release(&plan->refs);
	string_list_release(&plan->taken);
	ref_list_release(&plan->additions);
	ref_list_release(&plan->removals);
	string_list_release(&plan->refused);
}
