#include <inttypes.h>
#include <stdio.h>

#include "cli/support/command.h"
#include "cli/support/human.h"
#include "cli/support/output.h"
#include "lib/quote.h"
#include "objects/gc/count_objects.h"
#include "objects/repo/repo.h"

static struct {
	bool verbose;
	bool human;
} opts;

static const struct option options[] = {
	{ 'v', "verbose", OPTION_FLAG, .flag = &opts.verbose,
	  .help = "also count packs, and files that do not belong" },
	{ 'H', "human-readable", OPTION_FLAG, .flag = &opts.human,
	  .help = "print sizes with units, not as KiB" },
	{ 0 },
};

/* With git's digits and rounding, which differ from those of human_size(). */
static struct human size_text(uint64_t bytes)
{
	static const struct {
		const char *name;
		unsigned shift;
		uint64_t rounding;
	} units[] = { { "GiB", 30, 0 }, { "MiB", 20, MIB / 200 + 1 }, { "KiB", 10, KIB / 200 } };
	struct human out;

	for (size_t i = 0; opts.human && i < ARRAY_SIZE(units); i++) {
		uint64_t hundredths = (bytes + units[i].rounding) * 100 >> units[i].shift;

		if (bytes <= (uint64_t)1 << units[i].shift)
			continue;
		snprintf(out.text, sizeof(out.text), "%" PRIu64 ".%02u %s", hundredths / 100,
			 (unsigned)(hundredths % 100), units[i].name);
		return out;
	}
	if (opts.human)
		snprintf(out.text, sizeof(out.text), "%" PRIu64 " byte%s", bytes, plural(bytes));
	else
		snprintf(out.text, sizeof(out.text), "%" PRIu64, bytes / KIB);
	return out;
}

static int print_alternates(const struct vcs_repo *repo, struct vcs_error *err)
{
	struct buffer text = { 0 };
	bool ascii_only = true;
	int rc = config_get_bool(&ascii_only, repo->config, "core.quotepath", err);

	for (size_t store = 1; !rc && store < odb_store_count(repo->odb); store++) {
		buffer_append_string(&text, "alternate: ");
		quote_path(&text, span_of_string(odb_store_path(repo->odb, store)), ascii_only);
		buffer_append_byte(&text, '\n');
		rc = output_buffer(&text, err);
	}
	buffer_release(&text);
	return rc;
}

static int print_verbose(const struct object_counts *counts, const struct vcs_repo *repo,
			 struct vcs_error *err)
{
	for (size_t i = 0; i < counts->garbage.count; i++)
		message_warning("%s", counts->garbage.items[i]);
	printf("count: %" PRIu64 "\n", counts->loose);
	printf("size: %s\n", size_text(counts->loose_size).text);
	printf("in-pack: %" PRIu64 "\n", counts->packed);
	printf("packs: %" PRIu64 "\n", counts->packs);
	printf("size-pack: %s\n", size_text(counts->pack_size).text);
	printf("prune-packable: %" PRIu64 "\n", counts->loose_packed);
	printf("garbage: %zu\n", counts->garbage.count);
	printf("size-garbage: %s\n", size_text(counts->garbage_size).text);
	return print_alternates(repo, err);
}

static int run(UNUSED const struct arguments *args, struct vcs_error *err)
{
	struct object_counts counts = { 0 };
	struct vcs_repo *repo = NULL;
	int rc = repo_discover(&repo, err);

	if (!rc)
		rc = object_counts_read(&counts, repo->odb, err);
	if (!rc && opts.verbose)
		rc = print_verbose(&counts, repo, err);
	else if (!rc)
		printf("%" PRIu64 " objects, %s%s\n", counts.loose,
		       size_text(counts.loose_size).text, opts.human ? "" : " kilobytes");
	string_list_release(&counts.garbage);
	repo_free(repo);
	return rc;
}

const struct command count_objects_command = {
	.name = "count-objects",
	.topic = TOPIC_PLUMBING,
	.summary = "Count loose objects and the disk space they take",
	.usage = "[-v] [-H]",
	.description = "Helps to decide when to run `vcs gc`. The output is git's.",
	.examples = "vcs count-objects -vH",
	.options = options,
	.run = run,
};
