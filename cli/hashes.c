#include <stdio.h>

#include "cli/support/command.h"
#include "cli/support/json.h"

static struct {
	bool json;
} opts;

static const struct option options[] = {
	JSON_OPTION(&opts.json),
	{ 0 },
};

static const char *describe_use(const struct vcs_hash *hash)
{
	if (!(hash->flags & HASH_OBJECT_FORMAT))
		return "checksums only";
	if (hash->flags & HASH_GIT_READS)
		return "objects, git too";
	return hash->flags & HASH_STEERABLE ? "objects, forgeable" : "objects";
}

static void print_table(void)
{
	const struct vcs_hash *hash;

	printf("%-15s %5s  %-19s %-12s %s\n", "NAME", "BYTES", "USE", "STREAM", "BATCH");
	for (size_t i = 0; (hash = hash_at(i)); i++)
		printf("%-15s %5zu  %-19s %-12s %s\n", hash->name, hash->digest_size,
		       describe_use(hash), hash_stream_kernel(hash)->name,
		       hash_batch_kernel(hash)->name);
}

static void print_json(void)
{
	const struct vcs_hash *hash;
	struct json json = { 0 };

	json_begin_object(&json, NULL);
	json_begin_array(&json, "algorithms");
	for (size_t i = 0; (hash = hash_at(i)); i++) {
		json_begin_object(&json, NULL);
		json_string(&json, "name", hash->name);
		json_uint(&json, "digest_size", hash->digest_size);
		json_bool(&json, "object_format", hash->flags & HASH_OBJECT_FORMAT);
		json_bool(&json, "git_reads", hash->flags & HASH_GIT_READS);
		json_string(&json, "stream_kernel", hash_stream_kernel(hash)->name);
		json_string(&json, "batch_kernel", hash_batch_kernel(hash)->name);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_end_object(&json);
}

static int run(UNUSED const struct arguments *args, UNUSED struct vcs_error *err)
{
	if (opts.json)
		print_json();
	else
		print_table();
	return 0;
}

const struct command hashes_command = {
	.name = "hashes",
	.topic = TOPIC_HASHES,
	.summary = "List the hash algorithms and the kernels in use",
	.usage = "[--json]",
	.description =
		"Lists each algorithm with its digest size, what it may be used for, and the\n"
		"kernels that hash one stream and a batch of messages on this CPU.\n"
		"\n"
		"git itself opens only the formats marked 'git too'. One marked 'forgeable'\n"
		"guards against accidents, not adversaries.",
	.examples = "vcs hashes\n"
		    "# What a CPU without SHA instructions would use\n"
		    "VCS_CPU_DISABLE=sha vcs hashes",
	.options = options,
	.run = run,
};
