#include <stdio.h>
#include <stdlib.h>

#include "api/handle.h"
#include "api/map.h"
#include "cli/support/command.h"
#include "cli/support/human.h"
#include "cli/support/message.h"
#include "cli/support/output.h"
#include "objects/convert/aliases/sources.h"
#include "objects/convert/tables/published.h"
#include "objects/map/text.h"
#include "objects/repo/format.h"
#include "objects/repo/refs/name.h"
#include "objects/revision/notes/notes_tree.h"
#include "objects/revision/notes/old_id_notes.h"

enum {
	FORMAT_TEXT,
	FORMAT_LOOSE_OBJECT_IDX,
	FORMAT_NOTES,
	FORMAT_ALIASES,
	FORMAT_REF
};

static const char *const formats[] = {
	"text", "loose-object-idx", "notes", "aliases", "ref", NULL
};

static struct {
	const struct vcs_hash *compat;
	int format;
	const char *ref;
	const char *ids;
	bool all;
	bool remove;
} opts;

static const struct option options[] = {
	{ 0, "compat", OPTION_FORMAT, .hash = &opts.compat,
	  .help = "take the table for ALG; needed if there are several" },
	{ 0, "format", OPTION_CHOICE, .choice = &opts.format, .choices = formats,
	  .value_name = "FORMAT",
	  .help = "text (the default), loose-object-idx, notes, aliases or ref" },
	{ 0, "ref", OPTION_TEXT, .text = &opts.ref, .value_name = "REF",
	  .help = "store the notes in REF (default: refs/notes/vcs-ALG)" },
	{ 0, "ids", OPTION_FILE, .text = &opts.ids,
	  .help = "make aliases for the old ids in FILE, one on each line" },
	{ 0, "all", OPTION_FLAG, .flag = &opts.all,
	  .help = "make an alias for every commit and tag too" },
	{ 0, "remove", OPTION_FLAG, .flag = &opts.remove, .help = "remove all aliases" },
	{ 0 },
};

static int print_pair(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	const struct map_table *table = context;

	printf("%s %s\n", oid_hex(&pair->own, map_table_hash(table, MAP_OWN)).text,
	       oid_hex(&pair->other, map_table_hash(table, MAP_OTHER)).text);
	return output_check(err);
}

static int print_loose_object_idx(const struct map_table *table, struct vcs_error *err)
{
	const struct vcs_hash *own = map_table_hash(table, MAP_OWN);
	const struct vcs_hash *other = map_table_hash(table, MAP_OTHER);
	int rc;

	if (!git_knows(own) || !git_knows(other))
		return error_set(
			err, VCS_EINVALID,
			"git pairs only sha1 with sha256, not %s with %s; use --format=text",
			other->name, own->name);
	rc = map_table_check(table, err);
	if (rc)
		return rc;
	puts("# loose-object-idx");
	return map_table_each(table, MAP_OWN, print_pair, (void *)table, err);
}

/* For free(). A short name is completed as by `git notes --ref`. */
static char *notes_ref_name(const struct vcs_hash *other)
{
	if (!opts.ref)
		return string_format(NOTES_PREFIX "vcs-%s", other->name);
	if (string_starts_with(opts.ref, NOTES_PREFIX))
		return strdup(opts.ref);
	return string_format(
		"%s%s", string_starts_with(opts.ref, "notes/") ? "refs/" : NOTES_PREFIX, opts.ref);
}

static int store_notes(const struct vcs_repo *repo, const struct map_table *table,
		       struct vcs_error *err)
{
	char *ref = notes_ref_name(map_table_hash(table, MAP_OTHER));
	size_t added = 0;
	int rc = ref ? 0 : error_no_memory(err);

	if (!rc && !refname_is_valid(span_of_string(ref)))
		rc = usage_error(err, "'%s' is not a valid ref name", ref);
	if (!rc)
		rc = old_id_notes_write(&added, repo, table, ref, err);
	if (!rc && added)
		output_line("Added %zu %s to %s", added, added == 1 ? "note" : "notes", ref);
	else if (!rc)
		output_line("Nothing to add to %s", ref);
	free(ref);
	return rc;
}

static const char *aliases_word(size_t count)
{
	return count == 1 ? "alias" : "aliases";
}

static void tell_of_aliases(const struct alias_plan *plan)
{
	const size_t added = plan->additions.count, removed = plan->removals.count;

	if (opts.remove) {
		output_line("Removed %s %s", human_count(removed).text, aliases_word(removed));
		return;
	}
	if (plan->refused.count)
		message_warning(
			"no alias for %s quoted id%s that could also mean another object or a ref, such as %s",
			human_count(plan->refused.count).text, plural(plan->refused.count),
			plan->refused.items[0]);
	for (size_t i = 0; i < removed; i++)
		output_line("Removed %s, which had come to hide a native id or a ref",
			    plan->removals.refs[i].name);
	output_line("Added %s %s; %s there already", human_count(added).text, aliases_word(added),
		    human_count(plan->present).text);
}

static int plan_additions(struct alias_plan *plan, struct vcs_error *err)
{
	if (plan->other->digest_size == plan->repo->hash->digest_size)
		return error_set(
			err, VCS_EINVALID,
			"%s ids are as long as this repository's own, so they can have no aliases; `vcs rev-parse` finds them",
			plan->other->name);
	if (opts.ids)
		return aliases_for_list(plan, opts.ids, err);
	return opts.all ? aliases_for_history(plan, err) : aliases_for_quoted(plan, err);
}

static int store_aliases(struct vcs_repo *repo, const struct vcs_map *map, struct vcs_error *err)
{
	struct alias_plan plan = { 0 };
	int rc = map_table_check(map->table, err);

	if (!rc)
		rc = alias_plan_begin(&plan, repo, map->set, map_table_hash(map->table, MAP_OTHER),
				      err);
	if (!rc)
		rc = alias_plan_remove(&plan, opts.remove, err);
	if (!rc && !opts.remove)
		rc = plan_additions(&plan, err);
	if (!rc)
		rc = alias_plan_apply(&plan, false, err);
	if (!rc)
		tell_of_aliases(&plan);
	alias_plan_release(&plan);
	return rc;
}

static int store_ref(struct vcs_repo *repo, const struct map_table *table, struct vcs_error *err)
{
	struct published_counts counts;
	int rc = table_publish(&counts, repo, table, err);

	if (!rc)
		output_line(PUBLISHED_PREFIX "%s-%s %s %s absent commit%s and %s original%s",
			    map_table_hash(table, MAP_OTHER)->name, repo->hash->name,
			    counts.changed ? "now lists" : "already lists",
			    human_count(counts.pairs).text, plural(counts.pairs),
			    human_count(counts.originals).text, plural(counts.originals));
	return rc;
}

static int export_table(struct vcs_repo *repo, const struct vcs_map *map, struct vcs_error *err)
{
	const struct map_table *table = map->table;

	switch (opts.format) {
	case FORMAT_ALIASES:
		return store_aliases(repo, map, err);
	case FORMAT_REF:
		return store_ref(repo, table, err);
	case FORMAT_LOOSE_OBJECT_IDX:
		return print_loose_object_idx(table, err);
	case FORMAT_NOTES:
		return store_notes(repo, table, err);
	default:
		return map_text_write(table, output_write, NULL, err);
	}
}

static int run(UNUSED const struct arguments *args, struct vcs_error *err)
{
	const int alias_options = !!opts.ids + opts.all + opts.remove;
	struct vcs_repository *repo;
	struct vcs_map *map = NULL;
	int rc;

	if (opts.ref && opts.format != FORMAT_NOTES)
		return usage_error(err, "--ref goes only with --format=notes");
	if (alias_options && opts.format != FORMAT_ALIASES)
		return usage_error(err, "--ids, --all and --remove go only with --format=aliases");
	if (alias_options > 1)
		return usage_error(err, "give only one of --ids, --all and --remove");
	rc = vcs_repository_discover(&repo, err);
	if (!rc)
		rc = map_choose(&map, repo, opts.compat, false, err);
	if (!rc)
		rc = export_table(repo->inner, map, err);
	vcs_map_free(map);
	vcs_repository_free(repo);
	return rc;
}

const struct command map_export_command = {
	.name = "map export",
	.topic = TOPIC_CONVERT,
	.summary = "Print a translation table, or store it as notes or refs",
	.usage = "[--compat=ALG] [--format=FORMAT] [OPTIONS]",
	.description =
		"Prints '# vcs-map 1 OLDALG NEWALG', then an 'OLD NEW' line for each object, with\n"
		"'pad' after a padded pair. NEW is the repository's own id. This is the text that\n"
		"'vcs convert --map' reads.\n"
		"\n"
		"--format=loose-object-idx prints git's objects/loose-object-idx, for use with\n"
		"extensions.compatObjectFormat. git 2.45 to 2.53 accepts that setting, and a\n"
		"later one only if it was built with Rust. Other gits refuse the repository.\n"
		"\n"
		"--format=notes gives each commit and tag a note that holds its old id, in a ref\n"
		"that can be pushed. It adds a commit only if a note is missing.\n"
		"\n"
		"--format=aliases makes a ref refs/OLD_ID, by which stock git finds the object,\n"
		"for each old id that a message or note quotes or that a replace ref stands for.\n"
		"None hides a native id: each run removes those that have come to. git refuses\n"
		"to push such refs.\n"
		"\n"
		"--format=ref stores what a clone cannot compute in refs/vcs/map/OLDALG-NEWALG.\n"
		"Where that is fetched, 'vcs map build' needs no file.",
	.examples = "vcs -C server.git map export >ids.txt\n"
		    "vcs convert --hash=sha256 --map=ids.txt clone converted.git\n"
		    "vcs map export --format=notes && git log --notes=vcs-sha1\n"
		    "vcs map export --format=aliases && git show OLD_ID",
	.options = options,
	.run = run,
};
