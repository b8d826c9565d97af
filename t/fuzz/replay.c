/*
 * fuzz-replay DIR: runs each DIR/TARGET/FILE through its target, without libFuzzer.
 * A file named valid-* must be accepted, and one named invalid-* refused.
 */

#include <stdio.h>
#include <stdlib.h>

#include "t/fuzz/fuzz.h"

static void replay_file(fuzz_target *target, const char *dir, const char *name)
{
	struct buffer contents = { 0 };
	struct path path;
	uint8_t *copy;
	bool valid;

	REQUIRE(!path_join(&path, dir, name, &fuzz_error));
	fprintf(stderr, "%s\n", path.text);
	REQUIRE(!file_read(&contents, path.text, &fuzz_error));
	copy = exact_copy(buffer_span(&contents));
	valid = fuzz_run(target, span_of(copy, contents.size));
	REQUIRE(!span_starts_with(span_of_string(name), valid ? "invalid-" : "valid-"));
	free(copy);
	buffer_release(&contents);
}

static void replay_target(const char *root, const char *name)
{
	struct string_list files = { 0 };
	struct path dir;

	REQUIRE(!path_join(&dir, root, name, &fuzz_error));
	REQUIRE(!dir_list(&files, dir.text, &fuzz_error) && files.count);
	for (size_t i = 0; i < files.count; i++)
		replay_file(fuzz_target_named(name), dir.text, files.items[i]);
	string_list_release(&files);
}

int main(int argc, char **argv)
{
	REQUIRE(argc == 2);
#define REPLAY(name) replay_target(argv[1], #name);
	EACH_FUZZ_TARGET(REPLAY)
	return 0;
}
