/*
 * Decides which sibling each gitlink needs. Holding the commit is what counts, since submodules get
 * renamed and moved; the URL only chooses among holders, and names a sibling that is broken.
 */

#include "objects/migrate/plan/holders.h"

#include <stdlib.h>

#include "lib/ascii.h"

struct sibling_matcher {
	struct folder_planner *planner;
	struct holders holders;
	struct oid_set names;
	struct numbers named; /* by number in @names */
	size_t *needed_by;    /* for each repository, one more than the last that needs it */
	size_t outside_capacity;
	struct buffer name;
};

/* Leaves what all spellings of a URL share at their end: "git@host:Org/Lib.git/" has "org/lib". */
static int normalise(struct buffer *out, const char *text, struct vcs_error *err)
{
	static const char *const endings[] = { "/", ".git", "/" };

	buffer_clear(out);
	for (uint8_t c; (c = (uint8_t)*text++);) {
		if (c == '%' && strnlen(text, 2) == 2 && hex_decode(&c, text, 1))
			text += 2;
		c = c == ':' ? '/' : (uint8_t)ascii_to_lower(c);
		if (c != '/' || (out->size && out->data[out->size - 1] != '/'))
			buffer_append_byte(out, c);
	}
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (string_ends_with(buffer_string(out), endings[i]))
			out->size -= strlen(endings[i]);
	return buffer_check(out, err);
}

static int index_names(struct sibling_matcher *matcher, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < matcher->planner->count; i++) {
		struct vcs_oid key;
		bool added = false;

		rc = normalise(&matcher->name, matcher->planner->repos[i].planned.name, err);
		key = text_key(buffer_span(&matcher->name));
		if (!rc)
			rc = oid_set_add(NULL, &added, &matcher->names, &key, err);
		if (!rc && added)
			rc = numbers_add(&matcher->named, (uint32_t)i, err);
	}
	return rc;
}

/* The repository with the longest name that @url ends in. */
static int find_namesake(size_t *out, struct sibling_matcher *matcher, const char *url,
			 struct vcs_error *err)
{
	int rc = normalise(&matcher->name, url ? url : "", err);
	struct span rest = buffer_span(&matcher->name), part;

	for (*out = PLAN_NONE; !rc && rest.size;) {
		struct vcs_oid key = text_key(rest);
		uint32_t number = oid_set_find(&matcher->names, &key);

		if (number != OID_SET_ABSENT)
			*out = matcher->named.items[number];
		if (number != OID_SET_ABSENT || !cursor_take_until(&part, &rest, '/'))
			break;
	}
	return rc;
}

static bool has_number(const struct numbers *list, size_t number)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i] == number)
			return true;
	return false;
}

/* Higher for a holder that is likelier to convert, and that adds less to wait for. */
static unsigned merit(const struct sibling_matcher *matcher, size_t user, size_t holder,
		      size_t namesake)
{
	const struct found_repo *repo = &matcher->planner->repos[holder];
	const bool virtues[] = {
		!repo->planned.problems.count,		!repo->incomplete,	holder == namesake,
		matcher->needed_by[holder] == user + 1, !repo->alternate_count, repo->planned.bare,
	};
	unsigned sum = 0;

	for (size_t i = 0; i < ARRAY_SIZE(virtues); i++)
		sum = 2 * sum + virtues[i];
	return sum;
}

/* @user itself if it has the commit, if only by borrowing; PLAN_NONE if nobody does. */
static size_t choose_holder(const struct sibling_matcher *matcher, size_t user,
			    const struct holding *holding, size_t namesake)
{
	size_t best = PLAN_NONE;
	unsigned best_merit = 0;

	for (size_t i = 0; i < holding->repos.count; i++) {
		size_t holder = holding->repos.items[i];
		unsigned its_merit = merit(matcher, user, holder, namesake);

		if (holder == user || has_number(&matcher->planner->repos[user].lenders, holder))
			return user;
		if (best == PLAN_NONE || its_merit > best_merit) {
			best = holder;
			best_merit = its_merit;
		}
	}
	return best;
}

static int need(struct sibling_matcher *matcher, size_t user, size_t holder, struct vcs_error *err)
{
	if (holder == user || matcher->needed_by[holder] == user + 1)
		return 0;
	matcher->needed_by[holder] = user + 1;
	return numbers_add(&matcher->planner->repos[user].submodules, (uint32_t)holder, err);
}

/* Takes the strings of @wanted. */
static int add_outside(struct sibling_matcher *matcher, struct outside_commits outside,
		       struct wanted_commits *wanted, struct vcs_error *err)
{
	struct migration_plan *plan = matcher->planner->plan;
	struct string_list *urls = &matcher->planner->repos[outside.repo].planned.outside_urls;
	int rc = ARRAY_RESERVE(plan->outside, matcher->outside_capacity, plan->outside_count + 1,
			       err);

	if (!rc && wanted->url && !string_list_contains(urls, wanted->url))
		rc = string_list_add(urls, wanted->url, err);
	if (rc)
		return rc;
	outside.url = wanted->url;
	outside.path = wanted->path;
	wanted->url = wanted->path = NULL;
	plan->outside[plan->outside_count++] = outside;
	return 0;
}

static int match(struct sibling_matcher *matcher, size_t user, struct wanted_commits *wanted,
		 struct vcs_error *err)
{
	const struct holders *holders = &matcher->holders;
	const struct found_repo *repos = matcher->planner->repos;
	struct outside_commits outside = { .repo = user };
	int rc = find_namesake(&outside.namesake, matcher, wanted->url, err);

	for (size_t i = 0; !rc && i < wanted->ids.list.count; i++) {
		const struct vcs_oid *id = &wanted->ids.list.ids[i];
		const struct holding *holding = &holders->holdings[oid_set_find(&holders->ids, id)];
		size_t holder = choose_holder(matcher, user, holding, outside.namesake);
		bool has_other_source = holding->supplied || has_number(&holding->within, user);

		if (has_other_source && (holder == PLAN_NONE || repos[holder].incomplete ||
					 repos[holder].planned.problems.count))
			continue;
		if (holder != PLAN_NONE)
			rc = need(matcher, user, holder, err);
		else if (!outside.count++)
			outside.example = *id;
	}
	if (rc || !outside.count)
		return rc;
	if (outside.namesake == user)
		outside.namesake = PLAN_NONE;
	/* It may well have them once it is mended, so wait for that rather than offer padding. */
	if (outside.namesake != PLAN_NONE && repos[outside.namesake].planned.problems.count)
		return need(matcher, user, outside.namesake, err);
	return add_outside(matcher, outside, wanted, err);
}

/* A fork has its lenders' history, which was read for them alone. */
static int inherit(struct sibling_matcher *matcher, size_t user, struct vcs_error *err)
{
	struct found_repo *repos = matcher->planner->repos, *fork = &repos[user];
	struct string_list *urls = &fork->planned.outside_urls;
	int rc = 0;

	for (size_t i = 0; i < fork->submodules.count; i++)
		matcher->needed_by[fork->submodules.items[i]] = user + 1;
	for (size_t i = 0; !rc && i < fork->lenders.count; i++) {
		const struct found_repo *lender = &repos[fork->lenders.items[i]];
		const struct string_list *more = &lender->planned.outside_urls;

		for (size_t j = 0; !rc && j < lender->submodules.count; j++)
			rc = need(matcher, user, lender->submodules.items[j], err);
		for (size_t j = 0; !rc && j < more->count; j++)
			if (!string_list_contains(urls, more->items[j]))
				rc = string_list_add(urls, more->items[j], err);
	}
	return rc;
}

int planner_match_submodules(struct folder_planner *planner, struct vcs_error *err)
{
	struct sibling_matcher matcher = { planner,
					   .needed_by = array_new(planner->count, sizeof(size_t)) };
	int rc = matcher.needed_by ? holders_find(&matcher.holders, planner, err) :
				     error_no_memory(err);

	if (!rc && matcher.holders.holdings)
		rc = index_names(&matcher, err);
	for (size_t i = 0; i < planner->count; i++)
		for (size_t j = 0; !rc && j < planner->repos[i].wanted_count; j++)
			rc = match(&matcher, i, &planner->repos[i].wanted[j], err);
	for (size_t i = 0; !rc && i < planner->count; i++)
		rc = inherit(&matcher, i, err);
	holders_release(&matcher.holders);
	oid_set_release(&matcher.names);
	buffer_release(&matcher.name);
	free(matcher.named.items);
	free(matcher.needed_by);
	return rc;
}
