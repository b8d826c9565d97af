#include "t/unit/lib/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/file.h"

int enter_scratch(void **state)
{
	const char *parent = getenv("TMPDIR");
	char *path = string_format("%s/vcs-test-XXXXXX", parent ? parent : "/tmp");

	*state = path;
	return !path || !mkdtemp(path) || chdir(path);
}

int leave_scratch(void **state)
{
	int failed = chdir("/") || path_remove_tree(*state, NULL);

	free(*state);
	return failed;
}

void put_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");

	assert_non_null(file);
	fputs(text, file);
	assert_ok(fclose(file));
}

void assert_file_holds(const char *path, const void *data, size_t size)
{
	FILE *file = fopen(path, "r");
	char *found = malloc(size + 1);

	assert_non_null(file);
	assert_non_null(found);
	assert_int_equal(fread(found, 1, size + 1, file), size);
	assert_memory_equal(found, data, size);
	free(found);
	fclose(file);
}
