#include "cli/bench/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/bench/machine.h"
#include "cli/support/progress.h"
#include "lib/file.h"

static int check_writable(const char *path, struct vcs_error *err)
{
	struct path parent;
	int rc = path_parent(&parent, path, err);

	if (rc)
		return rc;
	if (path_is_directory(path))
		errno = EISDIR;
	else if (!access(path, W_OK) || (errno == ENOENT && *path && !access(parent.text, W_OK)))
		return 0;
	return error_from_errno(err, "cannot write the chart to '%s'", path);
}

int report_check(const struct report_options *options, struct vcs_error *err)
{
	if (options->json && options->csv)
		return usage_error(err, "--json does not go with --csv");
	return options->svg ? check_writable(options->svg, err) : 0;
}

/* In place rather than by renaming, since @path may be a pipe or a device. */
static int write_output(const char *path, struct span contents, struct vcs_error *err)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	int rc;

	if (fd < 0)
		return error_from_errno(err, "cannot write the chart to '%s'", path);
	rc = fd_write(fd, contents.data, contents.size, path, err);
	if (close(fd) && !rc)
		rc = error_from_errno(err, "cannot write the chart to '%s'", path);
	return rc;
}

static int save_chart(const struct report *report, const char *path, struct vcs_error *err)
{
	struct buffer svg = { 0 };
	int rc = chart_draw(&svg, report->chart, report->results, err);

	if (!rc)
		rc = write_output(path, buffer_span(&svg), err);
	buffer_release(&svg);
	return rc;
}

static void print_json(const struct report *report)
{
	struct json json = { 0 };

	json_begin_object(&json, NULL);
	machine_print_json(&json);
	table_print_json(&json, "results", report->results);
	if (report->more_json)
		report->more_json(&json, report->context);
	json_end_object(&json);
}

static void print_text(const struct report *report)
{
	struct machine machine;

	machine_describe(&machine);
	printf("%s\n%s\n\n", report->chart->title, machine.summary);
	if (report->overview)
		report->overview(report->context);
	else
		table_print_text(report->results);
	if (report->more_text)
		report->more_text(report->context);
}

int report_print(const struct report *report, const struct report_options *options,
		 struct vcs_error *err)
{
	progress_clear();
	if (options->json)
		print_json(report);
	else if (options->csv)
		table_print_csv(report->results);
	else
		print_text(report);
	return options->svg ? save_chart(report, options->svg, err) : 0;
}
