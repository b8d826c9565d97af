#include <link.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <zlib.h>
#if HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif

#include "cli/support/command.h"
#include "lib/dynamic.h"
#include "objects/store/collision.h"

static int find_libgit2(struct dl_phdr_info *loaded, UNUSED size_t size, void *path)
{
	if (!strstr(loaded->dlpi_name, "/libgit2.so"))
		return 0;
	*(const char **)path = loaded->dlpi_name;
	return 1;
}

/* Several may be installed, so this asks the one that collision detection has loaded. */
static void print_libgit2(void)
{
	int (*get_version)(int *major, int *minor, int *patch);
	int major, minor, patch;
	const char *path = NULL;
	void *library;

	if (collision_detector_load(NULL) || !dl_iterate_phdr(find_libgit2, (void *)&path) ||
	    dynamic_open(&library, path, NULL) ||
	    dynamic_function((void *)&get_version, library, "git_libgit2_version", NULL)) {
		puts("  libgit2     not found; SHA-1 collision detection needs it");
		return;
	}
	get_version(&major, &minor, &patch);
	printf("  libgit2     %d.%d.%d\n", major, minor, patch);
}

static void print_libraries(void)
{
	puts("\nLibraries:");
	printf("  OpenSSL     %s\n", OpenSSL_version(OPENSSL_VERSION_STRING));
	printf("  zlib        %s\n", zlibVersion());
#if HAVE_LIBDEFLATE
	puts("  libdeflate  " LIBDEFLATE_VERSION_STRING " (when built)");
#else
	puts("  libdeflate  not built in");
#endif
	print_libgit2();
}

static void print_kernels(void)
{
	const struct vcs_hash *hash;

	puts("\nKernels, for a stream and for a batch:");
	for (size_t i = 0; (hash = hash_at(i)); i++)
		if (hash->flags & HASH_OBJECT_FORMAT)
			printf("  %-11s %s, %s\n", hash->name, hash_stream_kernel(hash)->name,
			       hash_batch_kernel(hash)->name);
}

static int run(UNUSED const struct arguments *args, UNUSED struct vcs_error *err)
{
	puts("vcs " VCS_VERSION);
	print_libraries();
	print_kernels();
	return 0;
}

const struct command version_command = {
	.name = "version",
	.topic = TOPIC_EVERYDAY,
	.summary = "Show the version, and the libraries and kernels in use",
	.usage = "",
	.description =
		"The first line is 'vcs VERSION'. The rest is for people and their bug reports:\n"
		"the libraries, and the kernels that each object format uses on this CPU.\n"
		"'vcs hashes' lists those of the checksums too.",
	.examples = "vcs --version",
	.run = run,
};
