#include <stdio.h>
#include <stdlib.h>

#include "api/map.h"
#include "cli/support/command.h"
#include "cli/support/human.h"
#include "cli/support/json.h"
#include "cli/support/progress.h"

static const struct {
	const char *name;
	const char *text;
} faults[] = {
	[FAULT_WRONG_ID] = { "id", "it translates to " },
	[FAULT_WRONG_ORIGINAL] = { "original", "its kept bytes are those of another object" },
	[FAULT_WRONG_PADDING] = { "padding", "the pair is wrongly marked as padded" },
};

static struct {
	const struct vcs_hash *compat;
	unsigned threads;
	bool json;
	bool quiet;
} opts;

static const struct option options[] = {
	{ 0, "compat", OPTION_FORMAT, .hash = &opts.compat,
	  .help = "check only the table for ALG" },
	THREADS_OPTION(&opts.threads),
	JSON_OPTION(&opts.json),
	QUIET_OPTION(&opts.quiet),
	{ 0 },
};

struct verdicts {
	const struct vcs_hash *own;
	struct table_verdict *items;
	size_t count;
	size_t capacity;
	bool faulty;
};

static void json_verdict(struct json *json, const struct table_verdict *verdict,
			 const struct vcs_hash *own)
{
	json_begin_object(json, NULL);
	json_string(json, "compat", verdict->hash->name);
	json_uint(json, "correct", verdict->correct);
	json_uint(json, "absent", verdict->absent);
	json_uint(json, "pruned", verdict->pruned);
	json_uint(json, "unlisted", verdict->unlisted);
	json_begin_array(json, "wrong");
	for (size_t i = 0; i < verdict->wrong_count; i++) {
		const struct wrong_entry *entry = &verdict->wrong[i];
		struct oid_hex derived = oid_hex(&entry->derived, verdict->hash);

		json_begin_object(json, NULL);
		json_string(json, "id", oid_hex(&entry->recorded.own, own).text);
		json_string(json, "fault", faults[entry->fault].name);
		json_string(json, "recorded", oid_hex(&entry->recorded.other, verdict->hash).text);
		json_string(json, "derived", entry->fault == FAULT_WRONG_ID ? derived.text : NULL);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

static void print_json(const struct verdicts *verdicts)
{
	struct json json = { 0 };

	json_begin_object(&json, NULL);
	json_bool(&json, "ok", !verdicts->faulty);
	json_begin_array(&json, "tables");
	for (size_t i = 0; i < verdicts->count; i++)
		json_verdict(&json, &verdicts->items[i], verdicts->own);
	json_end_array(&json);
	json_end_object(&json);
}

static void print_count(uint64_t count, const char *what)
{
	if (count)
		printf("  %s %s\n", human_count(count).text, what);
}

static void print_verdict(const struct table_verdict *verdict, const struct vcs_hash *own)
{
	for (size_t i = 0; i < verdict->wrong_count; i++) {
		const struct wrong_entry *entry = &verdict->wrong[i];
		struct oid_hex derived = oid_hex(&entry->derived, verdict->hash);

		message_error("%s is recorded as %s %s, but %s%s",
			      oid_hex(&entry->recorded.own, own).text, verdict->hash->name,
			      oid_hex(&entry->recorded.other, verdict->hash).text,
			      faults[entry->fault].text,
			      entry->fault == FAULT_WRONG_ID ? derived.text : "");
	}
	if (verdict->wrong_count)
		message_note("to start afresh, move vcs/map/%s out of the git directory, "
			     "then run `vcs map build --compat=%s`",
			     verdict->hash->name, verdict->hash->name);
	if (opts.quiet)
		return;
	printf("The %s table: %s correct, %s wrong.\n", verdict->hash->name,
	       human_count(verdict->correct).text, human_count(verdict->wrong_count).text);
	print_count(verdict->absent, "not checked: given for objects that are absent");
	print_count(verdict->pruned, "not checked: pruned since");
	print_count(verdict->unlisted, "without an entry; `vcs map build` adds them");
}

static int verify(struct verdicts *verdicts, struct vcs_repository *repo,
		  const struct map_table *table, struct vcs_error *err)
{
	const struct vcs_convert_options how = progress_convert_options(
		progress_start(opts.quiet), map_table_hash(table, MAP_OTHER), opts.threads);
	int rc = ARRAY_RESERVE(verdicts->items, verdicts->capacity, verdicts->count + 1, err);
	struct table_verdict *verdict;

	if (rc)
		return rc;
	verdict = &verdicts->items[verdicts->count++];
	*verdict = (struct table_verdict){ 0 };
	rc = map_verify(verdict, repo, &how, err);
	progress_clear();
	verdicts->faulty |= verdict->wrong_count > 0;
	if (!rc && !opts.json)
		print_verdict(verdict, vcs_repository_hash(repo));
	return rc;
}

static int verify_chosen(struct verdicts *verdicts, struct vcs_repository *repo,
			 struct vcs_error *err)
{
	const struct map_table *table;
	struct vcs_map *map;
	int rc = map_choose(&map, repo, opts.compat, true, err);

	verdicts->own = vcs_repository_hash(repo);
	for (size_t i = 0; !rc && (table = map_set_at(map->set, i)); i++)
		if (!map->table || table == map->table)
			rc = verify(verdicts, repo, table, err);
	vcs_map_free(map);
	return rc;
}

static int run(UNUSED const struct arguments *args, struct vcs_error *err)
{
	struct verdicts verdicts = { 0 };
	struct vcs_repository *repo = NULL;
	int rc = vcs_repository_discover(&repo, err);

	if (!rc)
		rc = verify_chosen(&verdicts, repo, err);
	if (!rc && opts.json)
		print_json(&verdicts);
	for (size_t i = 0; i < verdicts.count; i++)
		free(verdicts.items[i].wrong);
	free(verdicts.items);
	vcs_repository_free(repo);
	return !rc && verdicts.faulty ? STATUS_NO : rc;
}

const struct command map_verify_command = {
	.name = "map verify",
	.topic = TOPIC_CONVERT,
	.summary = "Check translation tables against the objects",
	.usage = "[--compat=ALG] [OPTIONS]",
	.description =
		"Checks each table's files, derives every entry anew, and lists the wrong ones;\n"
		"the exit status is then 1. It also counts the entries that cannot be checked\n"
		"because their object is not here, and the objects that have no entry. Neither\n"
		"is a fault. Nothing is written.",
	.examples = "vcs map verify",
	.options = options,
	.run = run,
};
