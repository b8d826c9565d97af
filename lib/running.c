#include "lib/running.h"

#include "lib/system/processes.h"

/* Ids are reused, so a chain of parents that is read over time could form a ring. */
#define MAX_ANCESTORS 1024

struct process_search {
	const char *program;
	running_visitor *visit;
	void *context;
};

static int is_ancestor(bool *out, uint64_t pid, struct vcs_error *err)
{
	uint64_t at = processes_self();
	int rc = 0;

	for (unsigned depth = 0; !rc && at && at != pid && depth < MAX_ANCESTORS; depth++)
		rc = processes_parent(&at, at, err);
	*out = at == pid;
	return rc;
}

static int visit_process(const struct process_search *search, uint64_t pid, struct vcs_error *err)
{
	struct buffer arguments = { 0 }, environment = { 0 };
	struct running_process process = { .pid = pid };
	bool started_us;
	int rc = is_ancestor(&started_us, pid, err);

	if (rc || started_us || !processes_current_dir(&process.current_dir, pid))
		return rc;
	rc = processes_command(&arguments, &environment, pid, err);
	process.arguments = buffer_span(&arguments);
	process.environment = buffer_span(&environment);
	if (!rc)
		rc = search->visit(search->context, &process, err);
	buffer_release(&arguments);
	buffer_release(&environment);
	return rc;
}

static int visit_if_named(void *context, uint64_t pid, struct span name, struct vcs_error *err)
{
	const struct process_search *search = context;

	if (!cursor_skip_prefix(&name, search->program) ||
	    (name.size && !span_starts_with(name, "-")))
		return 0;
	return visit_process(search, pid, err);
}

int running_each(const char *program, running_visitor *visit, void *context, struct vcs_error *err)
{
	struct process_search search = { program, visit, context };

	return processes_each(visit_if_named, &search, err);
}
