#include "objects/map/derive.h"

#include <stdlib.h>

#include "objects/format/translate.h"
#include "objects/map/memo.h"
#include "objects/store/checked.h"

#define NO_REFERRER SIZE_MAX

/*
 * An object that awaits its other id. It holds no body, since a history may be millions of commits
 * deep: an object whose links had no other ids yet is read a second time once they have.
 */
struct pending {
	struct vcs_oid id;
	size_t referrer;     /* where on the stack the object that links to it is */
	enum link_kind kind; /* of that link */
	bool expanded;	     /* its own links have been pushed */
};

struct deriver_state {
	struct oid_set derived;
	struct oid_list others; /* by number in @derived */
	struct buffer flags;	/* likewise */
	struct oid_set blocked;
	struct oid_list obstacles; /* by number in @blocked */
	struct vcs_oid obstacle;   /* behind the latest VCS_ECHOICE */
	struct vcs_oid empty_tree;

	struct pending *stack;
	size_t depth;
	size_t capacity;
	size_t current;		 /* whose links are being pushed */
	struct oid_set expanded; /* during this call */
	struct map_memo memo;

	struct translator translator;
	struct buffer body;
	struct buffer translated;
};

static bool find_other(struct vcs_oid *out, const struct deriver *deriver, const struct vcs_oid *id)
{
	uint32_t number = oid_set_find(&deriver->state->derived, id);
	struct map_pair pair;

	if (number != OID_SET_ABSENT)
		*out = deriver->state->others.ids[number];
	else if (map_memo_find(&pair, &deriver->state->memo, deriver->table, id))
		*out = pair.other;
	else
		return false;
	return true;
}

static int remember(struct deriver_state *state, const struct map_pair *pair, struct vcs_error *err)
{
	int rc;

	buffer_append_byte(&state->flags, pair->flags);
	rc = buffer_check(&state->flags, err);
	if (!rc)
		rc = oid_list_add(&state->others, &pair->other, err);
	if (!rc)
		rc = oid_set_add(NULL, NULL, &state->derived, &pair->own, err);
	state->others.count = state->flags.size = state->derived.list.count;
	return rc;
}

bool derive_obstacle(struct vcs_oid *out, const struct deriver *deriver, const struct vcs_oid *id)
{
	const struct deriver_state *state = deriver->state;
	uint32_t number = state ? oid_set_find(&state->blocked, id) : OID_SET_ABSENT;

	if (number != OID_SET_ABSENT)
		*out = state->obstacles.ids[number];
	return number != OID_SET_ABSENT;
}

/* Gives up on the top of the stack. */
static int block_top(struct deriver_state *state, struct vcs_error *err)
{
	int rc = oid_list_add(&state->obstacles, &state->obstacle, err);

	if (!rc)
		rc = oid_set_add(NULL, NULL, &state->blocked, &state->stack[--state->depth].id,
				 err);
	state->obstacles.count = state->blocked.list.count;
	return rc;
}

static int push(struct deriver_state *state, struct pending pending, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(state->stack, state->capacity, state->depth + 1, err);

	if (!rc)
		state->stack[state->depth++] = pending;
	return rc;
}

static int push_if_unknown(void *context, const struct object_link *link, struct vcs_error *err)
{
	struct deriver *deriver = context;
	struct vcs_oid other;

	if (find_other(&other, deriver, &link->id))
		return 0;
	return push(deriver->state,
		    (struct pending){ link->id, deriver->state->current, link->kind, false }, err);
}

static int resolve_link(struct vcs_oid *out, void *context, const struct object_link *link,
			struct vcs_error *err)
{
	const struct deriver *deriver = context;

	if (find_other(out, deriver, &link->id))
		return 0;
	if (derive_obstacle(&deriver->state->obstacle, deriver, &link->id))
		return error_set(err, VCS_ECHOICE, "%s is absent and has no recorded %s name",
				 oid_hex(&deriver->state->obstacle, deriver->own).text,
				 deriver->other->name);
	return error_set(err, VCS_ECORRUPT, "its link to %s has no name",
			 oid_hex(&link->id, deriver->own).text);
}

static int report_absent(const struct deriver *deriver, const struct pending *absent,
			 struct vcs_error *err)
{
	const struct vcs_oid *referrer = &deriver->state->stack[absent->referrer].id;
	struct oid_hex id = oid_hex(&absent->id, deriver->own);
	struct oid_hex from = oid_hex(referrer, deriver->own);
	const char *role, *remedy;

	if (absent->kind == LINK_GITLINK) {
		role = "a submodule commit in tree";
		remedy = "import the submodule's `vcs map export` with `vcs map import`";
	} else if (absent->kind == LINK_MERGETAG) {
		role = "the target of a tag inside commit";
		remedy = "fetch it, or import the server's `vcs map export` with `vcs map import`";
	} else if (absent->kind == LINK_PARENT && deriver->shallow &&
		   oid_set_contains(deriver->shallow, referrer)) {
		role = "a parent of the shallow commit";
		remedy =
			deriver->own->flags & HASH_GIT_READS ?
				"run `git fetch --unshallow`, or import the server's `vcs map export` with `vcs map import`" :
				"import the server's `vcs map export` with `vcs map import`";
	} else {
		return error_set(
			err, VCS_ECORRUPT,
			"object %s, which %s links to, is missing; complete the clone if it "
			"is a partial one, or else run `vcs fsck`",
			id.text, from.text);
	}
	deriver->state->obstacle = absent->id;
	return error_set(err, VCS_ECHOICE, "%s, %s %s, is absent and has no recorded %s name; %s",
			 id.text, role, from.text, deriver->other->name, remedy);
}

static int read_info(enum vcs_object_type *type, uint64_t *size, const struct deriver *deriver,
		     const struct vcs_oid *id, struct vcs_error *err)
{
	if (!oid_equal(id, &deriver->state->empty_tree))
		return deriver->source.info(type, size, deriver->source.context, id, err);
	*type = VCS_OBJECT_TREE;
	*size = 0;
	return 0;
}

static int read_body(struct buffer *out, const struct deriver *deriver, enum vcs_object_type type,
		     const struct vcs_oid *id, struct vcs_error *err)
{
	int rc;

	buffer_clear(out);
	if (oid_equal(id, &deriver->state->empty_tree))
		return 0;
	rc = deriver->source.read(out, deriver->source.context, id, err);
	return rc ? rc :
		    object_check_id(id, object_id(deriver->own, type, buffer_span(out)),
				    deriver->own, err);
}

static int remember_hashed(struct deriver *deriver, const struct vcs_oid *id, struct vcs_oid other,
			   struct vcs_error *err)
{
	int rc =
		object_check_collision(&other, deriver->other, oid_hex(id, deriver->own).text, err);

	return rc ? rc : remember(deriver->state, &(struct map_pair){ *id, other, 0 }, err);
}

static int hash_blob(struct deriver *deriver, const struct vcs_oid *id, uint64_t size,
		     struct vcs_error *err)
{
	struct object_hasher hasher = { .hash = deriver->own, .other_hash = deriver->other };
	int rc;

	object_hasher_begin(&hasher, (struct object_info){ VCS_OBJECT_BLOB, size });
	rc = deriver->source.stream(deriver->source.context, id, object_hasher_write, &hasher, err);
	if (!rc)
		rc = object_check_id(id, object_id_end(&hasher.state), deriver->own, err);
	return rc ? rc : remember_hashed(deriver, id, object_id_end(&hasher.other_state), err);
}

static int blame(const struct deriver *deriver, enum vcs_object_type type, const struct vcs_oid *id,
		 int rc, struct vcs_error *err)
{
	return rc ? error_wrap(err, rc, "%s %s", object_type_name(type),
			       oid_hex(id, deriver->own).text) :
		    0;
}

/* Reads the object on top of the stack, and pushes those of its links that have no other id. */
static int expand_top(struct deriver *deriver, enum vcs_object_type type, struct vcs_error *err)
{
	struct deriver_state *state = deriver->state;
	struct pending top = state->stack[state->depth - 1];
	bool first_time;
	int rc = read_body(&state->body, deriver, type, &top.id, err);

	if (rc || top.expanded)
		return rc;
	state->current = state->depth - 1;
	state->stack[state->current].expanded = true;
	rc = oid_set_add(NULL, &first_time, &state->expanded, &top.id, err);
	/* Under a hash that can be steered, even objects that match their ids may form a ring. */
	if (!rc && !first_time)
		rc = error_set(err, VCS_ECORRUPT, "it links back to itself");
	if (!rc)
		rc = object_each_link(type, buffer_span(&state->body), deriver->own,
				      push_if_unknown, deriver, err);
	return blame(deriver, type, &top.id, rc, err);
}

static int translate_body(struct buffer *out, struct deriver *deriver, enum vcs_object_type type,
			  const struct vcs_oid *id, struct vcs_error *err)
{
	struct deriver_state *state = deriver->state;
	int rc = object_translate(out, NULL, &state->translator, type, buffer_span(&state->body),
				  err);

	return blame(deriver, type, id, rc, err);
}

/* Pops the top of the stack if it has an id; else hashes it, or pushes what that waits for. */
static int step(struct deriver *deriver, struct vcs_error *err)
{
	struct deriver_state *state = deriver->state;
	size_t depth = state->depth;
	struct pending top = state->stack[depth - 1];
	enum vcs_object_type type;
	struct vcs_oid other;
	uint64_t size;
	int rc;

	if (find_other(&other, deriver, &top.id) || oid_set_contains(&state->blocked, &top.id)) {
		state->depth--;
		return 0;
	}
	rc = read_info(&type, &size, deriver, &top.id, err);
	if (rc == VCS_ENOTFOUND && top.referrer != NO_REFERRER)
		return report_absent(deriver, &top, err);
	if (rc)
		return rc;
	if (type == VCS_OBJECT_BLOB)
		return hash_blob(deriver, &top.id, size, err);
	rc = expand_top(deriver, type, err);
	if (rc || state->depth > depth)
		return rc;
	rc = translate_body(&state->translated, deriver, type, &top.id, err);
	if (rc)
		return rc;
	return remember_hashed(deriver, &top.id,
			       object_id(deriver->other, type, buffer_span(&state->translated)),
			       err);
}

static int run_down_to(struct deriver *deriver, size_t depth, struct vcs_error *err)
{
	int rc = 0;

	while (!rc && deriver->state->depth > depth) {
		rc = step(deriver, err);
		if (rc == VCS_ECHOICE && deriver->keep_going)
			rc = block_top(deriver->state, err);
	}
	return rc;
}

static int ensure_state(struct deriver *deriver, struct vcs_error *err)
{
	struct deriver_state *state = deriver->state;

	if (!state) {
		state = deriver->state = calloc(1, sizeof(*state));
		if (!state)
			return error_no_memory(err);
		state->empty_tree = empty_tree_id(deriver->own);
		state->translator = (struct translator){ .from = deriver->own,
							 .to = deriver->other,
							 .resolve = resolve_link };
	}
	return 0;
}

int derive_assume(struct deriver *deriver, const struct map_pair *pair, struct vcs_error *err)
{
	int rc = ensure_state(deriver, err);

	return rc ? rc : remember(deriver->state, pair, err);
}

/* Leaves @id alone on the stack, whatever an earlier call that failed left there. */
static int start(struct deriver *deriver, const struct vcs_oid *id, struct vcs_error *err)
{
	int rc = ensure_state(deriver, err);
	struct deriver_state *state = deriver->state;

	if (rc)
		return rc;
	state->translator.context = deriver;
	state->depth = 0;
	oid_set_release(&state->expanded);
	return push(state, (struct pending){ .id = *id, .referrer = NO_REFERRER }, err);
}

int derive_id(struct vcs_oid *out, struct deriver *deriver, const struct vcs_oid *id,
	      struct vcs_error *err)
{
	int rc;

	if (oid_is_zero(id)) {
		*out = *id;
		return 0;
	}
	rc = start(deriver, id, err);
	if (!rc)
		rc = run_down_to(deriver, 0, err);
	return rc ? rc : resolve_link(out, deriver, &(struct object_link){ .id = *id }, err);
}

int derive_body(struct buffer *out, enum vcs_object_type *type, struct deriver *deriver,
		const struct vcs_oid *id, struct vcs_error *err)
{
	struct span original;
	uint64_t size;
	int rc = start(deriver, id, err);

	if (!rc)
		rc = read_info(type, &size, deriver, id, err);
	if (rc)
		return rc;
	if (*type == VCS_OBJECT_BLOB)
		return read_body(out, deriver, *type, id, err);
	if (deriver->table && map_table_original(&original, deriver->table, id)) {
		buffer_clear(out);
		buffer_append_span(out, original);
		return buffer_check(out, err);
	}
	rc = expand_top(deriver, *type, err);
	if (!rc && deriver->state->depth > 1) {
		rc = run_down_to(deriver, 1, err);
		if (!rc)
			rc = read_body(&deriver->state->body, deriver, *type, id, err);
	}
	return rc ? rc : translate_body(out, deriver, *type, id, err);
}

struct map_batch derive_batch(const struct deriver *deriver)
{
	struct map_batch batch = { .own_hash = deriver->own, .other_hash = deriver->other };

	if (deriver->state) {
		batch.own = deriver->state->derived.list.ids;
		batch.other = deriver->state->others.ids;
		batch.flags = deriver->state->flags.data;
		batch.count = deriver->state->others.count;
	}
	return batch;
}

void deriver_release(struct deriver *deriver)
{
	struct deriver_state *state = deriver->state;

	if (!state)
		return;
	oid_set_release(&state->derived);
	oid_set_release(&state->expanded);
	free(state->others.ids);
	buffer_release(&state->flags);
	oid_set_release(&state->blocked);
	free(state->obstacles.ids);
	free(state->memo.slots);
	free(state->stack);
	translator_release(&state->translator);
	buffer_release(&state->body);
	buffer_release(&state->translated);
	free(state);
	deriver->state = NULL;
}
