/* The entry points for libFuzzer. $FUZZ_TARGET names the target. */

#include <stdlib.h>

#include "t/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
/* The linker puts these in place of file_map() and file_unmap(). */
int heap_map(struct span *out, const char *path, struct vcs_error *err) __asm__("__wrap_file_map");
void heap_unmap(struct span *mapping) __asm__("__wrap_file_unmap");

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static fuzz_target *target;

	if (!target) {
		const char *name = getenv("FUZZ_TARGET");

		target = name ? fuzz_target_named(name) : NULL;
		REQUIRE(target);
	}
	fuzz_run(target, span_of(data, size));
	return 0;
}

/* AddressSanitizer sees a read past the end of an allocation, but not of a mapped file. */
int heap_map(struct span *out, const char *path, struct vcs_error *err)
{
	struct buffer contents = { 0 };
	int rc = file_read(&contents, path, err);

	*out = span_of("", 0);
	if (!rc && contents.size)
		*out = span_of(exact_copy(buffer_span(&contents)), contents.size);
	buffer_release(&contents);
	return rc;
}

void heap_unmap(struct span *mapping)
{
	if (mapping->size)
		free((void *)mapping->data);
	*mapping = span_of(NULL, 0);
}
