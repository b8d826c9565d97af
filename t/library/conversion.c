#include <inttypes.h>
#include <pthread.h>

#include "client.h"

struct watcher {
	pthread_t thread;
	long calls_left; /* before it cancels; negative for never */
};

static int watch(void *payload, const char *phase, uint64_t done, uint64_t total)
{
	struct watcher *watcher = payload;

	CHECK(pthread_equal(watcher->thread, pthread_self()) && *phase &&
	      (!total || done <= total));
	if (!watcher->calls_left)
		return 1;
	watcher->calls_left--;
	return 0;
}

static void print_report(const struct vcs_report *report)
{
	const struct vcs_hash *from = vcs_report_from(report);
	char hex[VCS_OID_HEX_SIZE];

	printf("hashes %s %s\n", vcs_hash_name(from), vcs_hash_name(vcs_report_to(report)));
	if (vcs_report_backup(report))
		printf("backup %s\n", vcs_report_backup(report));
	printf("commits %" PRIu64 "\n", vcs_report_count(report, VCS_REPORT_COMMITS));
	printf("refs %" PRIu64 "\n", vcs_report_count(report, VCS_REPORT_REFS));
	printf("changed %" PRIu64 "\n", vcs_report_count(report, VCS_REPORT_REFS_CHANGED));
	printf("already %" PRIu64 "\n", vcs_report_count(report, VCS_REPORT_ALREADY_DONE));
	for (int topic = VCS_REPORT_UNNAMED; topic <= VCS_REPORT_PADDED; topic++) {
		size_t count = vcs_report_count(report, topic);

		for (size_t i = 0; i < count; i++)
			printf("%s %s %s\n", topic == VCS_REPORT_PADDED ? "padded" : "unnamed",
			       vcs_oid_to_hex(hex, vcs_report_id(report, topic, i), from),
			       vcs_report_text(report, topic, i));
		CHECK(!vcs_report_id(report, topic, count) &&
		      !vcs_report_text(report, topic, count));
	}
}

/* MODE HASH FLAGS CALLS-BEFORE-CANCELLING SOURCE DESTINATION [EXCLUDE...] */
void convert(char **args)
{
	struct watcher watcher = { pthread_self(), strtol(args[3], NULL, 10) };
	const struct vcs_convert_options options = {
		.size = sizeof(options),
		.hash = vcs_hash_by_name(args[1]),
		.flags = strtoul(args[2], NULL, 10),
		.excludes = (const char *const *)args + 6,
		.progress = watch,
		.payload = &watcher,
	};
	struct vcs_report *report;
	int rc;

	if (!strcmp(args[0], "copy"))
		rc = vcs_convert_copy(&report, args[4], args[5], &options, NULL);
	else if (!strcmp(args[0], "update"))
		rc = vcs_convert_update(&report, args[4], args[5], &options, NULL);
	else if (!strcmp(args[0], "in-place"))
		rc = vcs_convert_in_place(&report, args[4], &options, NULL);
	else
		rc = vcs_convert_undo(&report, args[4], &options, NULL);
	printf("status %d\n", rc);
	CHECK(!!report == (rc == VCS_OK || rc == VCS_ECHOICE));
	if (report)
		print_report(report);
	vcs_report_free(report);
}

/* SOURCE DESTINATION: as a program built against 0.1.0, whose options end with the payload. */
void convert_with_first_options(char **args)
{
	const size_t size = offsetof(struct vcs_convert_options, payload) + sizeof(void *);
	struct watcher watcher = { pthread_self(), -1 };
	struct vcs_convert_options options;

	/* What follows such a struct is anybody's. */
	memset(&options, 0xff, sizeof(options));
	memset(&options, 0, size);
	options.progress = watch;
	options.payload = &watcher;
	options.size = size - 1;
	FAILS(VCS_EINVALID, vcs_convert_copy(NULL, args[0], args[1], &options, &err));
	options.size = size;
	OK(vcs_convert_copy(NULL, args[0], args[1], &options, &err));
	OK(vcs_convert_update(NULL, args[0], args[1], &options, &err));
	OK(vcs_convert_in_place(NULL, args[0], &options, &err));
	OK(vcs_convert_undo(NULL, args[0], &options, &err));
}
