/* A push into SHA-1 or SHA-256: stock git decides, so its hooks, quarantine and settings hold. */

#include "objects/bridge/server/receive/program.h"
#include "objects/bridge/wire/sideband.h"

#define PEER "git receive-pack"

/* Must not move once it is started. */
struct git {
	struct program program;
	struct wire wire;
};

/* The directory is absolute, so it is no option. */
static int git_start(struct git *git, struct reception *self, bool advertise, struct vcs_error *err)
{
	const char *argv[8] = { "git" };
	const struct process process = { argv, .env = string_list_argv(&self->variables) };
	size_t count = 1;

	/* The limit was for the client's pack. Ours has other ids, and is not thin. */
	if (self->max_input_size) {
		argv[count++] = "-c";
		argv[count++] = "receive.maxInputSize=0";
	}
	argv[count++] = "receive-pack";
	argv[count++] = "--stateless-rpc";
	if (advertise)
		argv[count++] = "--advertise-refs";
	argv[count] = self->repo->git_dir;
	git->program = (struct program){ .reception = self };
	git->wire = (struct wire){ PEER,	  UINT64_MAX,	 program_read,
				   &git->program, program_write, .write_context = &git->program };
	return program_start(&git->program, &process, err);
}

static int git_finish(struct git *git, int rc, struct vcs_error *err)
{
	int status = program_finish(&git->program);

	wire_release(&git->wire);
	if (!rc && status)
		return error_set(err, VCS_EIO, PEER " exited with status %d", status);
	return rc;
}

int through_git_list(struct reception *self, struct vcs_error *err)
{
	struct git git;
	int rc = git_start(&git, self, true, err);

	if (!rc)
		rc = advert_read(&self->own, &git.wire, err);
	if (!rc && self->own.hash != self->repo->hash)
		rc = error_set(err, VCS_ECONFLICT, "git takes %s for a %s repository; try again",
			       self->repo->git_dir, self->own.hash->name);
	return git_finish(&git, rc, err);
}

static int make_request(struct push_request *out, const struct reception *self,
			struct vcs_error *err)
{
	static const char *const passed[] = { "quiet", "atomic", "push-options" };
	int rc = capabilities_add(&out->capabilities,
				  span_of_string("report-status-v2 side-band-64k " AGENT), err);

	for (size_t i = 0; !rc && i < ARRAY_SIZE(passed); i++)
		if (client_asked(self, passed[i]))
			rc = string_list_add(&out->capabilities, passed[i], err);
	for (size_t i = 0; !rc && i < self->request.options.count; i++)
		rc = string_list_add(&out->options, self->request.options.items[i], err);
	for (const struct push_update *at = self->updates; !rc && at < self->updates + self->count;
	     at++)
		if (update_is_pending(at))
			rc = push_commands_add(&out->commands,
					       &(struct push_command){ at->name, at->old_id,
								       .new_id = at->new_id },
					       err);
	return rc;
}

static int send_request(struct git *git, struct reception *self, struct vcs_error *err)
{
	struct push_request request = { 0 };
	int rc = make_request(&request, self, err);

	if (!rc) {
		push_request_put(&git->wire, &request, self->repo->hash);
		rc = wire_send(&git->wire, err);
	}
	if (!rc && push_commands_need_pack(&request.commands))
		rc = bridge_send_scratch(&self->bridge, program_write, &git->program, err);
	child_close_input(&git->program.child);
	push_request_release(&request);
	return rc;
}

static int take_result(struct reception *self, const struct push_command *result,
		       struct vcs_error *err)
{
	struct push_update *update = updates_find(self, result->name);

	if (!update || update->refusal)
		return 0;
	update->accepted = !result->refusal;
	if (result->refusal)
		update->refusal = client_reason(self, result->refusal);
	return update->accepted ? push_commands_add(&update->outcomes, result, err) : 0;
}

static int read_report(struct band_reader *band, struct reception *self, struct vcs_error *err)
{
	struct wire inner = { PEER, UINT64_MAX, band_read, .read_context = band };
	struct push_report report = { 0 };
	int rc = push_report_read(&report, &inner, self->repo->hash, err);

	if (!rc && report.unpack_failure)
		self->unpack_failure = client_reason(self, report.unpack_failure);
	for (size_t i = 0; !rc && i < report.results.count; i++)
		rc = take_result(self, &report.results.items[i], err);
	self->outcome_unknown = rc;
	if (rc)
		error_prepend(err, "the push may or may not have been taken; fetch to see");
	push_report_release(&report);
	wire_release(&inner);
	return rc;
}

/*
 * The refs have moved already. If this fails or is killed, or a fetch comes first, the same pairs
 * are derived from the objects, since an import takes only what can be translated back.
 */
static void record_pairs(struct reception *self)
{
	struct vcs_error cause;
	bool any = false;

	for (size_t i = 0; i < self->count; i++)
		any |= self->updates[i].accepted && !update_deletes(&self->updates[i]);
	if (any && bridge_publish_pairs(&self->bridge, &cause))
		client_say(self, "warning: the push is stored, but its %s ids are not: %s",
			   self->serving->hash->name, cause.message);
}

/* Hooks and maintenance go on after the report, and a closed pipe would kill them. */
static int relay_rest(struct band_reader *band, struct vcs_error *err)
{
	uint8_t unused[256];
	size_t got = 1;
	int rc = 0;

	while (!rc && got)
		rc = band_read(&got, band, unused, sizeof(unused), err);
	return rc;
}

int through_git_push(struct reception *self, struct vcs_error *err)
{
	struct git git;
	struct band_reader band = { &git.wire, client_relay, .context = self };
	int rc = git_start(&git, self, false, err);

	if (!rc)
		rc = send_request(&git, self, err);
	if (!rc)
		rc = read_report(&band, self, err);
	if (!rc) {
		record_pairs(self);
		client_report(self);
		rc = relay_rest(&band, err);
	} else if (git.program.child.pid) {
		/* Lets git remove its quarantine. */
		band.on_message = NULL;
		relay_rest(&band, NULL);
	}
	return git_finish(&git, rc, err);
}
