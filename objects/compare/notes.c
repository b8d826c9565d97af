#include "objects/compare/notes.h"

#include <stdlib.h>

#include "objects/revision/notes/notes_tree.h"

#define MESSAGE_START "vcs: re-key notes from "

static bool is_sound_commit(const struct compare_side *side, const struct vcs_oid *id)
{
	const struct compare_node *node = compare_side_node(side, compare_side_find(side, id));

	return node && node->flags & COMPARE_INTACT && node->type == VCS_OBJECT_COMMIT;
}

static void append_person(struct buffer *out, const char *role, struct span person)
{
	if (person.data) {
		buffer_append_string(out, role);
		buffer_append_span(out, person);
		buffer_append_byte(out, '\n');
	}
}

/* Whether @commit has its parent's author and committer, and nothing else but one line of message.
 */
static int has_rekey_text(bool *out, const struct notes_commit *commit,
			  const struct vcs_oid *parent_id, struct compare_side *side,
			  struct vcs_error *err)
{
	const struct vcs_hash *hash = side->inventory.hash;
	struct span message = commit->fields.message, line;
	struct notes_commit parent = { 0 };
	struct buffer text = { 0 };
	int rc = notes_commit_read(&parent, &side->reader, parent_id, err);

	if (!rc && cursor_take_line(&line, &message)) {
		buffer_printf(&text, "tree %s\nparent %s\n",
			      oid_hex(&commit->fields.tree, hash).text,
			      oid_hex(parent_id, hash).text);
		append_person(&text, "author ", parent.fields.author);
		append_person(&text, "committer ", parent.fields.committer);
		buffer_printf(&text, "\n%.*s\n", SPAN_ARG(line));
		rc = buffer_check(&text, err);
	}
	*out = !rc && span_equal(buffer_span(&text), buffer_span(&commit->body));
	notes_commit_release(&parent);
	buffer_release(&text);
	return rc;
}

/* The commits at the top of a ref that read like those that re-key. */
struct rekey_run {
	struct oid_list ids; /* the tip, and then the parent of each of them */
	bool old_to_new;     /* what the tip's message says */
};

static bool says_old_to_new(const struct comparison *comparison, struct span message)
{
	return cursor_skip_prefix(&message, MESSAGE_START) &&
	       cursor_skip_prefix(&message, comparison->sides[OLD].inventory.hash->name) &&
	       cursor_skip_prefix(&message, " to ") &&
	       cursor_skip_prefix(&message, comparison->sides[NEW].inventory.hash->name) &&
	       span_is(message, "\n");
}

static int find_run(struct rekey_run *run, struct comparison *comparison, enum compare_which which,
		    struct vcs_oid id, struct vcs_error *err)
{
	struct compare_side *side = &comparison->sides[which];
	bool more = true;
	int rc = 0;

	/* Under a hash that can be steered, history may be a loop. */
	while (!rc && more && run->ids.count <= side->inventory.count) {
		struct notes_commit commit = { 0 };

		rc = oid_list_add(&run->ids, &id, err);
		more = !rc && is_sound_commit(side, &id) && !oid_set_contains(&side->shallow, &id);
		if (more)
			rc = notes_commit_read(&commit, &side->reader, &id, err);
		more = more && !rc && span_starts_with(commit.fields.message, MESSAGE_START) &&
		       cursor_take_parent(&id, &commit.fields.parents, side->inventory.hash) &&
		       is_sound_commit(side, &id);
		if (more)
			rc = has_rekey_text(&more, &commit, &id, side, err);
		if (more && run->ids.count == 1)
			run->old_to_new = says_old_to_new(comparison, commit.fields.message);
		notes_commit_release(&commit);
	}
	return rc;
}

int compare_notes_find_bases(struct compare_notes *notes, struct comparison *comparison,
			     struct vcs_error *err)
{
	struct rekey_run old = { 0 }, new = { 0 };
	int rc = find_run(&old, comparison, OLD, notes->tips[OLD], err);

	if (!rc)
		rc = find_run(&new, comparison, NEW, notes->tips[NEW], err);
	if (!rc) {
		/* Such commits can be plain history too, and then both sides have them. */
		const size_t added =
			new.old_to_new && (new.ids.count > old.ids.count || !old.old_to_new);
		const size_t shared = MIN_OF(new.ids.count - added, old.ids.count);

		notes->bases[OLD] = old.ids.ids[old.ids.count - shared];
		notes->bases[NEW] = new.ids.ids[added];
	}
	free(old.ids.ids);
	free(new.ids.ids);
	return rc;
}

/* The trees at the base and the tip of one side. The base's paths have the other side's ids. */
struct notes_move {
	const struct compare_notes *notes;
	struct comparison *comparison;
	enum compare_which which;
	struct notes_tree before;
	struct notes_tree after;
	size_t moved;
	size_t unchecked;
};

static int read_tree(struct notes_tree *out, struct compare_side *side, const struct vcs_oid *id,
		     struct vcs_error *err)
{
	struct notes_commit commit = { 0 };
	int rc = notes_commit_read(&commit, &side->reader, id, err);

	if (!rc)
		rc = notes_tree_read(out, &side->reader, &commit.fields.tree, err);
	notes_commit_release(&commit);
	return rc;
}

static int order_contents(const void *left, const void *right)
{
	const struct notes_entry *a = left, *b = right;
	int order = oid_compare(&a->id, &b->id);

	return order ? order : (a->mode > b->mode) - (a->mode < b->mode);
}

/* A floating note may lie at any depth. */
static int order_places(const void *left, const void *right)
{
	const struct notes_entry *a = left, *b = right;
	int order = order_contents(a, b);

	if (!order)
		order = strcmp(a->path, b->path);
	return order || a->floating || b->floating ? order : a->depth - b->depth;
}

/* Removes the entries that both trees have, by @order. */
static size_t cancel_out(struct notes_tree *a, struct notes_tree *b,
			 int (*order)(const void *, const void *))
{
	size_t i = 0, j = 0, a_kept = 0, b_kept = 0, count = a->count;

	if (!a->count || !b->count)
		return 0;
	qsort(a->entries, a->count, sizeof(*a->entries), order);
	qsort(b->entries, b->count, sizeof(*b->entries), order);
	while (i < a->count || j < b->count) {
		int side = i == a->count ? 1 : -1;

		if (i < a->count && j < b->count)
			side = order(&a->entries[i], &b->entries[j]);
		if (side < 0) {
			a->entries[a_kept++] = a->entries[i++];
		} else if (side > 0) {
			b->entries[b_kept++] = b->entries[j++];
		} else {
			free(a->entries[i++].path);
			free(b->entries[j++].path);
		}
	}
	a->count = a_kept;
	b->count = b_kept;
	return count - a_kept;
}

static const struct vcs_hash *hash_of(const struct notes_move *move, enum compare_which which)
{
	return move->comparison->sides[which].inventory.hash;
}

/* Takes the notes on objects that have partners out of @before, with the paths that they need. */
static int take_due(struct notes_tree *due, struct notes_move *move, struct vcs_error *err)
{
	const enum compare_which other = compare_other(move->which);
	const struct vcs_oid empty_tree = empty_tree_id(hash_of(move, other));
	size_t kept = 0;
	int rc = 0;

	for (size_t i = 0; i < move->before.count; i++) {
		struct notes_entry entry = move->before.entries[i];
		struct vcs_oid target, partner = empty_tree_id(hash_of(move, move->which));

		if (rc || !notes_entry_target(&target, &entry, hash_of(move, other)) ||
		    (!oid_equal(&target, &empty_tree) &&
		     !comparison_partner(&partner, move->comparison, other, &target))) {
			move->before.entries[kept++] = entry;
			continue;
		}
		free(entry.path);
		entry.path = strdup(oid_hex(&partner, hash_of(move, move->which)).text);
		entry.floating = true;
		rc = notes_tree_add(due, entry, err);
	}
	move->before.count = kept;
	return rc;
}

static int blame(const struct notes_move *move, const struct notes_entry *entry, const char *fault,
		 struct vcs_error *err)
{
	const struct compare_finding finding = { COMPARE_DIFFERENCE, "notes",
						 .ref = (char *)move->notes->ref,
						 .path = entry->path };

	return compare_report_add(move->comparison->report, finding, err, "at its tip %s %s",
				  compare_side_name(move->which), fault);
}

/* Blames and removes each entry of @tree but the notes on objects of @keys that have no partner. */
static int keep_unpaired_notes(struct notes_tree *tree, const struct notes_move *move,
			       enum compare_which keys, const char *fault, struct vcs_error *err)
{
	size_t kept = 0;
	int rc = 0;

	for (size_t i = 0; i < tree->count; i++) {
		struct notes_entry *entry = &tree->entries[i];
		struct vcs_oid target, partner;

		if (notes_entry_target(&target, entry, hash_of(move, keys)) &&
		    !comparison_partner(&partner, move->comparison, keys, &target)) {
			tree->entries[kept++] = *entry;
			continue;
		}
		if (!rc)
			rc = blame(move, entry, fault, err);
		free(entry->path);
	}
	tree->count = kept;
	return rc;
}

static int check_trees(struct notes_move *move, struct vcs_error *err)
{
	static const char lacks[] = "lacks this note or file", adds[] = "adds this note or file";
	struct notes_tree due = { 0 };
	int rc;

	/* An object may have been fetched since OLD's notes were re-keyed. */
	if (move->which == OLD)
		cancel_out(&move->before, &move->after, order_places);
	rc = take_due(&due, move, err);
	if (!rc) {
		cancel_out(&move->before, &move->after, order_places);
		move->moved = cancel_out(&due, &move->after, order_places);
	}
	for (size_t i = 0; !rc && i < due.count; i++)
		rc = blame(move, &due.entries[i], "lacks the note that belongs here", err);
	if (!rc)
		rc = keep_unpaired_notes(&move->before, move, compare_other(move->which), lacks,
					 err);
	if (!rc)
		rc = keep_unpaired_notes(&move->after, move, move->which, adds, err);
	move->unchecked = cancel_out(&move->before, &move->after, order_contents);
	for (size_t i = 0; !rc && i < move->before.count; i++)
		rc = blame(move, &move->before.entries[i], lacks, err);
	for (size_t i = 0; !rc && i < move->after.count; i++)
		rc = blame(move, &move->after.entries[i], adds, err);
	notes_tree_release(&due);
	return rc;
}

static void mark_reached(struct compare_side *side, const struct vcs_oid *id)
{
	struct compare_node *node = compare_side_node(side, compare_side_find(side, id));

	if (node)
		node->flags |= COMPARE_REACHED;
}

static int report_move(const struct notes_move *move, struct vcs_error *err)
{
	struct compare_side *side = &move->comparison->sides[move->which];
	struct compare_report *report = move->comparison->report;
	struct compare_finding finding = { COMPARE_BY_DESIGN, "rekeyed",
					   .ref = (char *)move->notes->ref };
	const size_t count = move->moved + move->unchecked;
	int rc;

	finding.ids[move->which] = move->notes->tips[move->which];
	if (!count) {
		finding.class = COMPARE_DIFFERENCE;
		finding.kind = "notes";
	}
	mark_reached(side, &finding.ids[move->which]);
	for (size_t i = 0; i < move->after.directories.list.count; i++)
		mark_reached(side, &move->after.directories.list.ids[i]);
	rc = compare_report_add(report, finding, err,
				"one more commit in %s moves %zu note%s to its ids",
				compare_side_name(move->which), count, count == 1 ? "" : "s");
	if (rc || !move->unchecked)
		return rc;
	finding.class = COMPARE_UNCHECKED;
	finding.kind = "notes";
	return compare_report_add(report, finding, err,
				  "the new place of %zu note%s on objects that no ref reaches",
				  move->unchecked, move->unchecked == 1 ? "" : "s");
}

static int check_side(const struct compare_notes *notes, struct comparison *comparison,
		      enum compare_which which, struct vcs_error *err)
{
	const bool has_commit = !oid_equal(&notes->bases[which], &notes->tips[which]);
	struct compare_side *side = &comparison->sides[which];
	struct notes_move move = { notes, comparison, .which = which };
	struct vcs_error cause;
	int rc = read_tree(&move.before, side, &notes->bases[which], &cause);

	if (!rc)
		rc = read_tree(&move.after, side, &notes->tips[which], &cause);
	if (!rc) {
		rc = check_trees(&move, err);
		if (!rc && has_commit)
			rc = report_move(&move, err);
	} else if (!status_is_damage(rc) && rc != VCS_EINVALID) {
		rc = error_set(err, rc, "%s", cause.message);
	} else if (has_commit) {
		rc = compare_report_add(comparison->report,
					(struct compare_finding){ COMPARE_DIFFERENCE, "notes",
								  .ref = (char *)notes->ref },
					err, "in %s, %s", compare_side_name(which), cause.message);
	} else {
		rc = 0; /* it holds no notes, or the walk has reported the damage */
	}
	notes_tree_release(&move.before);
	notes_tree_release(&move.after);
	return rc;
}

int compare_notes_check(const struct compare_notes *notes, struct comparison *comparison,
			struct vcs_error *err)
{
	const bool dropped = !oid_equal(&notes->bases[OLD], &notes->tips[OLD]);
	const bool added = !oid_equal(&notes->bases[NEW], &notes->tips[NEW]);
	const bool one_hash =
		comparison->sides[OLD].inventory.hash == comparison->sides[NEW].inventory.hash;
	int rc = dropped ? check_side(notes, comparison, OLD, err) : 0;

	/* Without either commit, no note may be on an object whose id has changed. */
	if (!rc && (added || (!dropped && !one_hash)))
		rc = check_side(notes, comparison, NEW, err);
	return rc;
}
