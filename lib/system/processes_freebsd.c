#include <errno.h>
#include <sys/sysctl.h>
#include <sys/types.h>
#include <sys/user.h>
#include <unistd.h>

#include "lib/system/processes.h"

static bool ask(void *out, size_t *size, int question, uint64_t pid)
{
	const int query[] = { CTL_KERN, KERN_PROC, question, (int)pid };

	return !sysctl(query, ARRAY_SIZE(query), out, size, NULL, 0);
}

/* For an answer of any size, which may grow after it is measured. Leaves the cause in errno. */
static bool ask_all(struct buffer *out, int question, uint64_t pid)
{
	size_t size = 0;

	while (ask(NULL, &size, question, pid)) {
		size += size / 4 + 1;
		if (!buffer_reserve(out, size))
			return false;
		if (ask(out->data, &size, question, pid)) {
			out->size = size;
			return true;
		}
		if (errno != ENOMEM)
			break;
	}
	return false;
}

int processes_each(process_visitor *visit, void *context, struct vcs_error *err)
{
	struct buffer table = { 0 };
	struct kinfo_proc info;
	int rc = 0;

	if (!ask_all(&table, KERN_PROC_PROC, 0))
		rc = error_from_errno(err, "cannot list the running processes");
	for (size_t at = 0; !rc && at + sizeof(info) <= table.size; at += sizeof(info)) {
		memcpy(&info, table.data + at, sizeof(info));
		if (info.ki_structsize != sizeof(info))
			rc = error_set(err, VCS_EUNSUPPORTED,
				       "cannot list the running processes: vcs was built for "
				       "another kernel; build it again");
		else
			rc = visit(context, (uint64_t)info.ki_pid, span_of_string(info.ki_comm),
				   err);
	}
	buffer_release(&table);
	return rc;
}

uint64_t processes_self(void)
{
	return (uint64_t)getpid();
}

int processes_parent(uint64_t *out, uint64_t pid, UNUSED struct vcs_error *err)
{
	struct kinfo_proc info;
	size_t size = sizeof(info);

	*out = ask(&info, &size, KERN_PROC_PID, pid) && size ? (uint64_t)info.ki_ppid : 0;
	return 0;
}

bool processes_current_dir(struct path *out, uint64_t pid)
{
	struct kinfo_file info = { 0 };
	size_t size = sizeof(info);

	return ask(&info, &size, KERN_PROC_CWD, pid) &&
	       !path_format(out, NULL, "%s", info.kf_path) && *out->text;
}

int processes_command(struct buffer *arguments, struct buffer *environment, uint64_t pid,
		      struct vcs_error *err)
{
	int rc;

	ask_all(arguments, KERN_PROC_ARGS, pid);
	ask_all(environment, KERN_PROC_ENV, pid);
	rc = buffer_check(arguments, err);
	return rc ? rc : buffer_check(environment, err);
}
