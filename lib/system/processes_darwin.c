#include <libproc.h>
#include <stdlib.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include "lib/system/processes.h"

/* Room for those that start between counting and listing. */
#define SPARE_PROCESSES 1024

static bool describe(struct proc_bsdshortinfo *out, uint64_t pid)
{
	return proc_pidinfo((int)pid, PROC_PIDT_SHORTBSDINFO, 0, out, sizeof(*out)) == sizeof(*out);
}

int processes_each(process_visitor *visit, void *context, struct vcs_error *err)
{
	int count = proc_listallpids(NULL, 0), rc = 0;
	size_t room = (size_t)MAX_OF(count, 0) + SPARE_PROCESSES;
	pid_t *pids = calloc(room, sizeof(*pids));

	if (!pids)
		return error_no_memory(err);
	count = proc_listallpids(pids, (int)(room * sizeof(*pids)));
	if (count <= 0)
		rc = error_from_errno(err, "cannot list the running processes");
	for (int i = 0; !rc && i < count; i++) {
		struct proc_bsdshortinfo info;

		if (pids[i] > 0 && describe(&info, (uint64_t)pids[i]))
			rc = visit(context, (uint64_t)pids[i],
				   span_of(info.pbsi_comm,
					   strnlen(info.pbsi_comm, sizeof(info.pbsi_comm))),
				   err);
	}
	free(pids);
	return rc;
}

uint64_t processes_self(void)
{
	return (uint64_t)getpid();
}

int processes_parent(uint64_t *out, uint64_t pid, UNUSED struct vcs_error *err)
{
	struct proc_bsdshortinfo info;

	*out = describe(&info, pid) ? info.pbsi_ppid : 0;
	return 0;
}

bool processes_current_dir(struct path *out, uint64_t pid)
{
	struct proc_vnodepathinfo info;

	return proc_pidinfo((int)pid, PROC_PIDVNODEPATHINFO, 0, &info, sizeof(info)) ==
		       sizeof(info) &&
	       !path_format(out, NULL, "%s", info.pvi_cdir.vip_path) && *out->text;
}

/* The count of arguments, the program's path, NULs as padding, the arguments, the environment. */
static void split_command(struct buffer *arguments, struct buffer *environment, struct span in)
{
	struct span word;
	int count;

	if (in.size < sizeof(count))
		return;
	memcpy(&count, in.data, sizeof(count));
	cursor_skip(&in, sizeof(count));
	if (!cursor_take_until(&word, &in, '\0'))
		return;
	while (in.size && !in.data[0])
		cursor_skip(&in, 1);
	for (; count > 0 && cursor_take_until(&word, &in, '\0'); count--)
		buffer_append(arguments, word.data, word.size + 1);
	buffer_append(environment, in.data, in.size);
}

int processes_command(struct buffer *arguments, struct buffer *environment, uint64_t pid,
		      struct vcs_error *err)
{
	int query[] = { CTL_KERN, KERN_PROCARGS2, (int)pid }, rc;
	size_t size = (size_t)sysconf(_SC_ARG_MAX);
	void *command = malloc(size);

	if (!command)
		return error_no_memory(err);
	if (!sysctl(query, ARRAY_SIZE(query), command, &size, NULL, 0))
		split_command(arguments, environment, span_of(command, size));
	free(command);
	rc = buffer_check(arguments, err);
	return rc ? rc : buffer_check(environment, err);
}
