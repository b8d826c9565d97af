/* What a transaction means, whichever format stores it. */

#include "objects/repo/refs/update.h"

#include <stdlib.h>
#include <strings.h>

#include "lib/ascii.h"
#include "lib/lock.h"
#include "objects/format/fields.h"
#include "objects/repo/caseless.h"
#include "objects/repo/hooks.h"
#include "objects/repo/identity.h"
#include "objects/repo/refs/backend.h"
#include "objects/repo/refs/name.h"

/* Only a forged object can form a cycle. */
#define MAX_TAG_CHAIN 100000

enum log_policy {
	LOG_EXISTING,
	LOG_BRANCHES,
	LOG_ALL,
};

static int compare_name(const void *name, const void *change)
{
	return strcmp(name, ((const struct ref_change *)change)->update.name);
}

static int compare_changes(const void *a, const void *b)
{
	return compare_name(((const struct ref_change *)a)->update.name, b);
}

static struct ref_change *find_change(const struct ref_batch *batch, const char *name)
{
	return bsearch(name, batch->changes, batch->count, sizeof(*batch->changes), compare_name);
}

static int read_log_policy(enum log_policy *out, const struct vcs_repo *repo, struct vcs_error *err)
{
	const struct config_entry *entry = config_find(repo->config, "core.logAllRefUpdates");
	bool always = entry && entry->value && !strcasecmp(entry->value, "always");
	bool enabled = !repo->bare;
	int rc = entry && !always ? config_entry_bool(&enabled, entry, err) : 0;

	*out = enabled ? LOG_BRANCHES : LOG_EXISTING;
	if (always)
		*out = LOG_ALL;
	return rc;
}

int ref_lock_timeout(unsigned *ms, const struct vcs_repo *repo, const char *key,
		     struct vcs_error *err)
{
	int64_t value = LOCK_PATIENCE_MS;
	int rc = config_get_int(&value, repo->config, key, err);

	/* A negative one means for ever. */
	*ms = value < 0 || value > UINT_MAX ? UINT_MAX : (unsigned)value;
	return rc;
}

static enum ref_logging logging_of(const char *name, enum log_policy policy)
{
	bool usual = !strcmp(name, "HEAD") || string_starts_with(name, "refs/heads/") ||
		     string_starts_with(name, "refs/remotes/") ||
		     string_starts_with(name, "refs/notes/");

	return policy >= (usual ? LOG_BRANCHES : LOG_ALL) ? REF_LOG_ALWAYS : REF_LOG_IF_PRESENT;
}

static const char *describe(struct oid_hex *room, const char *target, const struct vcs_oid *id,
			    const struct vcs_hash *hash)
{
	*room = oid_hex(id, hash);
	if (target)
		return target;
	return oid_is_zero(id) ? "absent" : room->text;
}

static int check_old(const struct ref_update *update, const struct ref *now,
		     const struct vcs_hash *hash, struct vcs_error *err)
{
	struct oid_hex found, expected;

	if (!update->check_old || ref_has_value(now, update->old_target, &update->old_id))
		return 0;
	return error_set(err, VCS_ECONFLICT, "the ref %s is %s, but was expected to be %s",
			 update->name, describe(&found, now->target, &now->id, hash),
			 describe(&expected, update->old_target, &update->old_id, hash));
}

static int peel(struct vcs_oid *out, struct odb_reader *reader, const struct vcs_oid *id,
		struct vcs_error *err)
{
	struct tag_fields tag = { .target = *id };
	struct buffer body = { 0 };
	struct object_info info;
	int rc = odb_read_info(&info, reader, id, err);

	for (unsigned depth = 0; !rc && info.type == VCS_OBJECT_TAG; depth++) {
		rc = depth < MAX_TAG_CHAIN ? odb_read(&body, &info.type, reader, &tag.target, err) :
					     error_set(err, VCS_ELIMIT, "tags form a loop");
		if (!rc)
			rc = tag_parse(&tag, buffer_span(&body), odb_hash(reader->odb), err);
		if (!rc)
			rc = odb_read_info(&info, reader, &tag.target, err);
		*out = tag.target;
	}
	buffer_release(&body);
	return rc;
}

/* Zero if @name leads nowhere, which is no reason to refuse a change. */
static struct vcs_oid id_behind(const struct vcs_repo *repo, const char *name)
{
	struct vcs_oid id;

	return refs_resolve(&id, repo, name, NULL) ? (struct vcs_oid){ { 0 } } : id;
}

static void plan_log(struct ref_change *change, const struct ref_batch *batch,
		     const struct ref *now, enum log_policy policy)
{
	const struct ref_update *update = &change->update;

	change->logged_old = now->target ? id_behind(batch->repo, now->target) : now->id;
	change->logged_new = update->new_id;
	if (update->new_target) {
		const struct ref_change *target = find_change(batch, update->new_target);

		change->logged_new =
			target ? target->update.new_id : id_behind(batch->repo, update->new_target);
	}
	if (oid_is_zero(&change->logged_new) || (change->unchanged && !now->target))
		change->logging = REF_LOG_NEVER;
	else
		change->logging = logging_of(update->name, policy);
}

static int check_change(struct ref_change *change, const struct ref_batch *batch,
			struct odb_reader *reader, enum log_policy policy, struct vcs_error *err)
{
	const struct ref_update *update = &change->update;
	struct ref now;
	int rc = refs_read(&now, batch->repo, update->name, err);

	change->existed = !rc;
	if (!rc || rc == VCS_ENOTFOUND)
		rc = check_old(update, &now, batch->repo->hash, err);
	if (!rc) {
		change->unchanged = change->log_only ||
				    ref_has_value(&now, update->new_target, &update->new_id);
		plan_log(change, batch, &now, policy);
	}
	if (!rc && !change->unchanged && !update->new_target && !ref_change_deletes(change)) {
		rc = peel(&change->peeled, reader, &update->new_id, err);
		if (rc)
			error_prepend(err, "cannot set %s", update->name);
	}
	if (!rc && batch->at_once && !change->unchanged && !oid_is_zero(&now.id)) {
		change->old.id = now.id;
		/* That the old object is damaged is no reason to keep the ref at it. */
		if (peel(&change->old.peeled, reader, &now.id, err) == VCS_ENOMEM)
			rc = VCS_ENOMEM;
	}
	ref_release(&now);
	return rc;
}

static bool creates(const struct ref_change *change)
{
	return change && !change->existed && !change->unchanged;
}

/* Looks at each leading folder of @name, for a ref among @refs, if given, or a new one. */
static int check_folders(const char *name, const struct ref_batch *batch,
			 const struct ref_list *refs, struct vcs_error *err)
{
	char *folder = strdup(name), *slash;
	int rc = folder ? 0 : error_no_memory(err);

	while (!rc && (slash = strrchr(folder, '/'))) {
		*slash = '\0';
		if (creates(find_change(batch, folder)) || (refs && ref_list_find(refs, folder)))
			rc = error_set(err, VCS_ECONFLICT,
				       "the refs %s and %s cannot both exist; delete or rename one",
				       folder, name);
	}
	free(folder);
	return rc;
}

static int skip_damage(UNUSED void *context, UNUSED const char *name,
		       UNUSED const struct vcs_error *damage, UNUSED struct vcs_error *err)
{
	return 0;
}

static int check_new_names(const struct ref_batch *batch, struct vcs_error *err)
{
	struct ref_list refs = { 0 };
	int rc = refs_list_lenient(&refs, batch->repo, skip_damage, NULL, err);

	for (size_t i = 0; !rc && i < batch->count; i++)
		if (creates(&batch->changes[i]))
			rc = check_folders(batch->changes[i].update.name, batch, &refs, err);
	for (size_t i = 0; !rc && i < refs.count; i++)
		rc = check_folders(refs.refs[i].name, batch, NULL, err);
	ref_list_release(&refs);
	return rc;
}

/* Whether the change may reach another ref's file: no old value vouches for its name. */
static bool may_hit_twin(const struct ref_change *change)
{
	const struct ref_update *update = &change->update;

	return string_starts_with(update->name, "refs/") &&
	       (ref_change_deletes(change) || !update->check_old || oid_is_zero(&update->old_id));
}

static int check_twins(const struct ref_batch *batch, struct vcs_error *err)
{
	struct caseless_set names = { 0 };
	struct ref_list refs = { 0 };
	int rc = refs_list_lenient(&refs, batch->repo, skip_damage, NULL, err);

	for (size_t i = 0; !rc && i < refs.count; i++)
		rc = caseless_add(&names, span_of_string(refs.refs[i].name), err);
	for (size_t i = 0; !rc && i < batch->count; i++)
		rc = caseless_add(&names, span_of_string(batch->changes[i].update.name), err);
	caseless_sort(&names);
	for (size_t i = 0; !rc && i < batch->count; i++) {
		const char *name = batch->changes[i].update.name;
		const struct span *other = caseless_find_clash(&names, span_of_string(name));

		if (other && may_hit_twin(&batch->changes[i]) && !ref_list_find(&refs, name))
			rc = error_set(
				err, VCS_ECONFLICT,
				"the refs %s and %.*s cannot both exist where case is ignored (core.ignoreCase); use the same case, or another name",
				name, SPAN_ARG(*other));
	}
	caseless_release(&names);
	ref_list_release(&refs);
	return rc;
}

/* Loose refs are files, so two whose names differ only in case would be one. */
static int check_case(const struct ref_batch *batch, struct vcs_error *err)
{
	bool ignored = false, at_risk = false;
	int rc;

	for (size_t i = 0; i < batch->count; i++)
		at_risk = at_risk || may_hit_twin(&batch->changes[i]);
	if (!at_risk || batch->repo->ref_format != REF_FORMAT_FILES)
		return 0;
	rc = config_get_bool(&ignored, batch->repo->config, "core.ignoreCase", err);
	return rc || !ignored ? rc : check_twins(batch, err);
}

static struct hook hook_for(const struct ref_batch *batch, const char *state)
{
	return (struct hook){ REF_TRANSACTION_HOOK,
			      { state },
			      .input = batch->hook_input,
			      .host = batch->transaction->hook_host };
}

static int ask_hook(const struct ref_batch *batch, const char *state, struct vcs_error *err)
{
	const struct hook hook = hook_for(batch, state);
	int rc = hook.input.size ? hook_run(batch->repo, &hook, err) : 0;

	return rc ? error_wrap(err, rc, "no ref was changed") : 0;
}

int ref_batch_check(struct ref_batch *batch, struct vcs_error *err)
{
	const struct ref_transaction *transaction = batch->transaction;
	struct odb_reader reader = { .odb = transaction->objects ? transaction->objects :
								   batch->repo->odb };
	enum log_policy policy = 0;
	bool any_new = false;
	int rc = repo_check_unswapped(batch->repo, err);

	if (!rc)
		rc = read_log_policy(&policy, batch->repo, err);
	for (size_t i = 0; !rc && i < batch->count; i++) {
		rc = check_change(&batch->changes[i], batch, &reader, policy, err);
		any_new |= creates(&batch->changes[i]);
	}
	odb_reader_release(&reader);
	if (!rc && any_new)
		rc = check_new_names(batch, err);
	if (!rc)
		rc = ask_hook(batch, "prepared", err);
	if (!rc && transaction->on_prepared)
		rc = transaction->on_prepared(transaction->context, err);
	return rc;
}

static int check_names(const struct ref_batch *batch, struct vcs_error *err)
{
	for (size_t i = 0; i < batch->count; i++) {
		const struct ref_change *change = &batch->changes[i];
		const char *name = change->update.name, *target = change->update.new_target;

		if (!refname_is_storable(name))
			return error_set(err, VCS_EINVALID, "'%s' is not a valid ref name", name);
		if (target && !refname_is_storable(target))
			return error_set(err, VCS_EINVALID, "'%s' is not a valid ref name", target);
		if (i && !compare_changes(change - 1, change))
			return error_set(err, VCS_EINVALID, "the ref %s is changed twice", name);
		if (!strcmp(name, "HEAD") && ref_change_deletes(change))
			return error_set(err, VCS_EINVALID, "a repository cannot do without HEAD");
	}
	return 0;
}

/* There is room for one more change. @head must outlive the batch. */
static int add_head_log(struct ref_batch *batch, struct ref *head, struct vcs_error *err)
{
	const struct ref_change *branch;
	int rc = find_change(batch, "HEAD") ? 0 : refs_read(head, batch->repo, "HEAD", err);

	branch = head->target ? find_change(batch, head->target) : NULL;
	if (!branch || oid_is_zero(&branch->update.new_id))
		return rc;
	batch->changes[batch->count++] = (struct ref_change){
		.update = { .name = "HEAD",
			    .new_id = branch->update.new_id,
			    .check_old = true,
			    .old_target = head->target },
		.log_only = true,
	};
	qsort(batch->changes, batch->count, sizeof(*batch->changes), compare_changes);
	return 0;
}

/* As in git, each run of white space becomes one blank, and none is left at the ends. */
static void append_one_line(struct buffer *out, const char *message)
{
	for (const char *at = message; at && *at; at++) {
		if (ascii_is_space(*at))
			continue;
		if (out->size && ascii_is_space(at[-1]))
			buffer_append_byte(out, ' ');
		buffer_append_byte(out, (uint8_t)*at);
	}
}

static void append_value(struct buffer *out, const char *target, const struct vcs_oid *id,
			 const struct vcs_hash *hash)
{
	buffer_printf(out, "%s%s ", target ? "ref:" : "", target ? target : oid_hex(id, hash).text);
}

/* A line "OLD NEW NAME" for each ref. OLD is what the caller expects, or else zero. */
static int list_for_hook(struct buffer *out, const struct ref_batch *batch, struct vcs_error *err)
{
	static const struct ref_update unchecked;
	bool exists;
	int rc = hook_exists_for(&exists, batch->repo, REF_TRANSACTION_HOOK,
				 batch->transaction->hook_host, err);

	for (size_t i = 0; exists && i < batch->count; i++) {
		const struct ref_update *update = &batch->changes[i].update;
		const struct ref_update *old = update->check_old ? update : &unchecked;

		if (batch->changes[i].log_only)
			continue;
		append_value(out, old->old_target, &old->old_id, batch->repo->hash);
		append_value(out, update->new_target, &update->new_id, batch->repo->hash);
		buffer_printf(out, "%s\n", update->name);
	}
	return rc ? rc : buffer_check(out, err);
}

static int update_with_hook(struct ref_batch *batch, struct vcs_error *err)
{
	int rc = ask_hook(batch, "preparing", err);
	struct hook outcome;

	if (!rc)
		rc = ref_backend_of(batch->repo->ref_format)->update(batch, err);
	outcome = hook_for(batch, rc ? "aborted" : "committed");
	if (outcome.input.size)
		hook_notify(batch->repo, &outcome);
	return rc;
}

static int submit(struct ref_batch *batch, struct vcs_error *err)
{
	const struct ref_transaction *transaction = batch->transaction;
	const struct vcs_repo *repo = batch->repo;
	struct buffer message = { 0 }, hook_input = { 0 };
	char *committer = NULL;
	int rc = 0;

	if (!transaction->who)
		rc = identity_line(&committer, repo->config, IDENTITY_COMMITTER, false, err);
	append_one_line(&message, transaction->message);
	batch->at_once = transaction->at_once;
	batch->who = transaction->who ? transaction->who : committer;
	batch->message = message.size ? buffer_string(&message) : NULL;
	if (!rc)
		rc = buffer_check(&message, err);
	if (!rc && !transaction->skip_hook)
		rc = list_for_hook(&hook_input, batch, err);
	batch->hook_input = buffer_span(&hook_input);
	if (!rc)
		rc = update_with_hook(batch, err);
	buffer_release(&hook_input);
	buffer_release(&message);
	free(committer);
	return rc;
}

int refs_update(const struct vcs_repo *repo, const struct ref_transaction *transaction,
		struct vcs_error *err)
{
	struct ref_batch batch = { repo, transaction, .count = transaction->count };
	struct ref head = { 0 };
	int rc;

	if (!batch.count)
		return 0;
	batch.changes = array_new(batch.count + 1, sizeof(*batch.changes));
	if (!batch.changes)
		return error_no_memory(err);
	for (size_t i = 0; i < batch.count; i++)
		batch.changes[i].update = transaction->updates[i];
	qsort(batch.changes, batch.count, sizeof(*batch.changes), compare_changes);
	rc = repo_check_unquarantined(repo, "update refs", err);
	if (!rc)
		rc = check_names(&batch, err);
	if (!rc)
		rc = check_case(&batch, err);
	if (!rc)
		rc = add_head_log(&batch, &head, err);
	if (!rc)
		rc = submit(&batch, err);
	ref_release(&head);
	free(batch.changes);
	return rc;
}

int ref_check_new_value(struct odb_reader *reader, const char *name, const struct vcs_oid *id,
			struct vcs_error *err)
{
	bool is_head = !strcmp(name, "HEAD");
	struct object_info info;
	int rc;

	if (oid_is_zero(id))
		return is_head ? error_set(err, VCS_EINVALID, "a repository needs its HEAD") : 0;
	rc = odb_read_info(&info, reader, id, err);
	if (rc)
		return error_wrap(err, rc, "cannot update %s", name);
	if (info.type != VCS_OBJECT_COMMIT && (is_head || string_starts_with(name, "refs/heads/")))
		return error_set(err, VCS_EINVALID, "%s must name a commit, and %s is a %s", name,
				 oid_hex(id, odb_hash(reader->odb)).text,
				 object_type_name(info.type));
	return 0;
}
