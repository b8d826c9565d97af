#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "api/handle.h"
#include "api/map.h"
#include "cli/support/command.h"
#include "cli/support/human.h"
#include "cli/support/output.h"
#include "objects/convert/tables/from_text.h"
#include "objects/revision/text_edit.h"

#define DEFAULT_MIN_DIGITS 7
/* The narrowest full id, which is always translated. */
#define MAX_MIN_DIGITS 40
#define CHUNK_SIZE (64 * KIB)

static struct {
	const struct vcs_hash *compat;
	struct string_list map_files;
	uint64_t min_digits;
	bool in_place;
	bool reverse;
} opts = { .min_digits = DEFAULT_MIN_DIGITS };

static const struct option options[] = {
	{ 0, "compat", OPTION_FORMAT, .hash = &opts.compat, .help = "use only the table for ALG" },
	{ 0, "map", OPTION_FILE, .list = &opts.map_files,
	  .help = "use a `vcs map export` instead of a repository" },
	{ 'i', "in-place", OPTION_FLAG, .flag = &opts.in_place,
	  .help = "replace the files instead of printing them" },
	{ 0, "reverse", OPTION_FLAG, .flag = &opts.reverse,
	  .help = "translate the repository's own ids to the table's" },
	{ 0, "min-digits", OPTION_NUMBER, .number = &opts.min_digits,
	  .help = "leave shorter abbreviations alone (default: 7)" },
	{ 0 },
};

/* Takes what has arrived, without waiting for a full chunk, so that it can sit in a live pipe. */
static int filter_descriptor(struct text_filter *filter, int fd, const char *name,
			     struct vcs_error *err)
{
	uint8_t chunk[CHUNK_SIZE];
	ssize_t got;
	int rc = 0;

	while (!rc && (got = read(fd, chunk, sizeof(chunk)))) {
		if (got > 0)
			rc = text_filter_feed(filter, span_of(chunk, (size_t)got), err);
		else if (errno != EINTR)
			rc = error_from_errno(err, "cannot read %s", name);
		if (!rc)
			rc = output_flush(err);
	}
	return rc ? rc : text_filter_finish(filter, err);
}

static int filter_file(struct text_filter *filter, const char *path, struct vcs_error *err)
{
	int fd, rc;

	if (!strcmp(path, "-"))
		return filter_descriptor(filter, STDIN_FILENO, "standard input", err);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return error_from_errno(err, "cannot open %s", path);
	rc = filter_descriptor(filter, fd, path, err);
	close(fd);
	return rc;
}

static int filter_files(struct text_filter *filter, const struct arguments *args,
			struct vcs_error *err)
{
	int rc = args->count ? 0 : filter_file(filter, "-", err);

	for (size_t i = 0; !rc && i < args->count; i++)
		rc = opts.in_place ? text_edit_file(filter, args->operands[i], err) :
				     filter_file(filter, args->operands[i], err);
	if (!rc && filter->ambiguous)
		message_warning("left %s ambiguous abbreviation%s unchanged",
				human_count(filter->ambiguous).text, plural(filter->ambiguous));
	return rc;
}

static int check_arguments(const struct arguments *args, struct vcs_error *err)
{
	bool reads_input = !args->count;
	int rc = 0;

	for (size_t i = 0; i < args->count; i++)
		reads_input |= !strcmp(args->operands[i], "-");
	if (opts.min_digits < OID_MIN_ABBREV || opts.min_digits > MAX_MIN_DIGITS)
		return usage_error(err, "--min-digits must be between %d and %d", OID_MIN_ABBREV,
				   MAX_MIN_DIGITS);
	if (reads_input && opts.in_place)
		return usage_error(err, "--in-place needs files, not standard input");
	if (reads_input && string_list_contains(&opts.map_files, "-"))
		return usage_error(err, "the map and the text cannot both be standard input");
	for (size_t i = 0; !rc && opts.in_place && i < args->count; i++)
		rc = text_edit_check(args->operands[i], err);
	return rc;
}

static int filter_by_repository(struct text_filter *filter, const struct arguments *args,
				struct vcs_error *err)
{
	struct vcs_repository *repo;
	struct vcs_map *map = NULL;
	int rc = vcs_repository_discover(&repo, err);

	if (!rc)
		rc = map_choose(&map, repo, opts.compat, !opts.reverse, err);
	if (!rc) {
		filter->repo = repo->inner;
		filter->maps = map->set;
		filter->only = map->table;
		rc = filter_files(filter, args, err);
	}
	vcs_map_free(map);
	vcs_repository_free(repo);
	return rc;
}

static int filter_by_map_files(struct text_filter *filter, const struct arguments *args,
			       struct vcs_error *err)
{
	struct map_set *maps;
	int rc = table_from_texts(&maps, &opts.map_files, opts.compat, err);

	if (rc)
		return rc;
	filter->only = map_set_at(maps, 0);
	rc = filter_files(filter, args, err);
	map_set_free(maps);
	return rc;
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct text_filter filter = { .from = opts.reverse ? MAP_OWN : MAP_OTHER,
				      .min_digits = opts.min_digits,
				      .sink = output_write };
	int rc = check_arguments(args, err);

	if (!rc)
		rc = opts.map_files.count ? filter_by_map_files(&filter, args, err) :
					    filter_by_repository(&filter, args, err);
	text_filter_release(&filter);
	return rc;
}

const struct command map_rewrite_command = {
	.name = "map rewrite",
	.topic = TOPIC_CONVERT,
	.summary = "Translate the ids in any text",
	.usage = "[--map=FILE] [--in-place] [OPTIONS] [FILE...]",
	.description =
		"Copies the files, or standard input, to standard output, with each old id that\n"
		"a table records replaced by the repository's own. Abbreviations keep their case\n"
		"and length, and grow only to stay unique. Every other byte stays: words that\n"
		"match no object or several, ids that are native already, and parts of longer\n"
		"words, UUIDs, colours and fractions.\n"
		"\n"
		"--map needs no repository, and may be repeated. --in-place replaces each file\n"
		"whole or not at all, and refuses binary ones.",
	.examples = "vcs map rewrite issues.json >issues-new.json\n"
		    "vcs map rewrite --map=ids.txt --min-digits=40 --in-place dump.sql\n"
		    "git log --oneline | vcs map rewrite --reverse",
	.options = options,
	.operands = OPTION_FILE,
	.max_operands = ANY_NUMBER,
	.run = run,
};
