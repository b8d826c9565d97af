/* Turns the client's commands and pack into updates and objects under the own hash. */

#include <inttypes.h>
#include <stdlib.h>

#include "objects/bridge/import/import.h"
#include "objects/bridge/server/receive/reception.h"
#include "objects/repo/refs/name.h"
#include "objects/revision/notes/notes_tree.h"

struct metered_pack {
	struct reception *reception;
	uint64_t size;
};

static int read_pack(size_t *got, void *context, void *data, size_t size, struct vcs_error *err)
{
	struct metered_pack *source = context;
	struct reception *self = source->reception;
	int rc = wire_read_raw(got, self->serving->client, data, size, err);

	if (rc)
		return rc;
	client_note_contact(self);
	source->size += *got;
	if (self->max_input_size > 0 && source->size > (uint64_t)self->max_input_size)
		return error_set(
			err, VCS_ELIMIT,
			"pack exceeds maximum allowed size (receive.maxInputSize is %" PRId64
			" bytes); push fewer commits at a time",
			self->max_input_size);
	return 0;
}

/* As in git, "refs/NAME" can only be deleted. */
static bool is_funny(const struct push_command *command)
{
	struct span rest = span_of_string(command->name);

	return !cursor_skip_prefix(&rest, "refs/") || !refname_is_valid(rest) ||
	       (!oid_is_zero(&command->new_id) && !memchr(rest.data, '/', rest.size));
}

static bool lacks_shallow_boundary(struct reception *self)
{
	struct vcs_oid own;

	for (size_t i = 0; i < self->request.shallow.count; i++)
		if (!bridge_own_id(&own, &self->bridge, &self->request.shallow.ids[i]))
			return true;
	return false;
}

/* A shallow client needs no more than any other: that all which its tips reach is here. */
static int import_pack(struct reception *self, struct vcs_error *err)
{
	const struct push_commands *commands = &self->request.commands;
	struct metered_pack source = { self, 0 };
	struct buffer rest = { 0 };
	struct ref_list tips = { 0 };
	const struct pack_stream input = { read_pack, &source, "the pushed pack", &rest };
	const struct import_request request = { &input, &tips, .is_push = true };
	int rc = 0;

	for (size_t i = 0; !rc && i < commands->count; i++) {
		const struct push_command *command = &commands->items[i];

		if (!oid_is_zero(&command->new_id) && !is_funny(command))
			rc = ref_list_add(
				&tips, &(struct ref){ command->name, .id = command->new_id }, err);
	}
	if (!rc)
		rc = bridge_import(&self->bridge, &request, err);
	if (rc == VCS_ECORRUPT && lacks_shallow_boundary(self))
		client_say(
			self,
			"hint: a shallow clone can push only on top of history that is here, whatever receive.shallowUpdate says; try `git fetch --unshallow`");
	ref_list_release(&tips);
	buffer_release(&rest);
	return rc;
}

/*
 * The old id comes from the ref, not from the table: notes have two ids, and git would take an id
 * that it does not know as leave to delete whatever is there.
 */
static void check_old_id(struct push_update *update, const struct reception *self)
{
	static const struct shown_ref absent;
	const struct ref *own = ref_list_find(&self->own.refs, update->name);
	const struct shown_ref *shown = own ? &self->shown[own - self->own.refs.refs] : &absent;

	if (own)
		update->old_id = own->id;
	if (own && (oid_is_zero(&shown->ref.id) || (!oid_equal(&shown->source, &own->id) &&
						    !string_starts_with(own->name, NOTES_PREFIX))))
		update->refusal =
			"stale info: it has commits that cannot be shown under your hash; ask for the ids of their submodule commits to be added to the server";
	else if (!oid_equal(&shown->ref.id, &update->asked->old_id))
		update->refusal = "stale info: it is not where you saw it; fetch first";
}

static int translate(struct push_update *update, struct reception *self, struct vcs_error *err)
{
	const struct push_command *asked = update->asked;
	int rc;

	if (is_funny(asked)) {
		update->refusal = "funny refname";
		update->name = strdup(asked->name);
		return update->name ? 0 : error_no_memory(err);
	}
	rc = bridge_ref_name(&update->name, &self->bridge, asked->name, MAP_OTHER, err);
	if (!rc)
		check_old_id(update, self);
	if (rc || update->refusal || update_deletes(update))
		return rc;
	rc = bridge_own_value(&update->new_id, &self->bridge, asked->name, &asked->new_id, err);
	if (!rc && oid_is_zero(&update->new_id))
		update->refusal = "missing necessary objects";
	return rc;
}

static int compare_name(const void *name, const void *update)
{
	return strcmp(name, ((const struct push_update *)update)->name);
}

static int compare_updates(const void *a, const void *b)
{
	return compare_name(((const struct push_update *)a)->name, b);
}

int updates_translate(struct reception *self, struct vcs_error *err)
{
	const struct push_commands *commands = &self->request.commands;
	int rc = push_commands_need_pack(commands) ? import_pack(self, err) : 0;

	if (rc)
		return rc;
	self->updates = array_new(commands->count, sizeof(*self->updates));
	if (!self->updates)
		return error_no_memory(err);
	self->count = commands->count;
	for (size_t i = 0; i < self->count; i++)
		self->updates[i].asked = &commands->items[i];
	for (size_t i = 0; !rc && i < self->count; i++)
		rc = translate(&self->updates[i], self, err);
	if (rc)
		return rc;
	qsort(self->updates, self->count, sizeof(*self->updates), compare_updates);
	for (struct push_update *at = self->updates + 1; at < self->updates + self->count; at++)
		if (!compare_updates(at - 1, at))
			at[-1].refusal = at->refusal = "multiple updates for one ref";
	return 0;
}

struct push_update *updates_find(const struct reception *self, const char *name)
{
	return bsearch(name, self->updates, self->count, sizeof(*self->updates), compare_name);
}

void updates_refuse(struct reception *self, const char *refusal)
{
	for (size_t i = 0; i < self->count; i++)
		if (update_is_pending(&self->updates[i]))
			self->updates[i].refusal = refusal;
}

bool updates_remain(struct reception *self)
{
	bool pending = false, refused = false;

	for (size_t i = 0; i < self->count; i++) {
		pending |= update_is_pending(&self->updates[i]);
		refused |= self->updates[i].refusal != NULL;
	}
	if (!refused || !client_asked(self, "atomic"))
		return pending;
	updates_refuse(self, "atomic push failure");
	return false;
}

void updates_release(struct reception *self)
{
	for (size_t i = 0; i < self->count; i++) {
		free(self->updates[i].name);
		push_commands_release(&self->updates[i].outcomes);
	}
	free(self->updates);
}
