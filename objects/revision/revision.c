#include "objects/revision/revision.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/file.h"
#include "objects/format/links.h"
#include "objects/repo/advice.h"
#include "objects/repo/refs/refs.h"
#include "objects/repo/shallow.h"
#include "objects/revision/abbreviation.h"
#include "objects/revision/alias.h"
#include "objects/revision/shorthand.h"
#include "objects/revision/tree_walk.h"

/* Looks for link number @remaining of @kind. */
struct nth_link {
	enum link_kind kind;
	uint64_t remaining;
	struct vcs_oid found;
};

static struct odb_reader *reader_of(struct revision_parser *parser)
{
	parser->reader.odb = parser->repo->odb;
	return &parser->reader;
}

int revision_type(enum vcs_object_type *out, struct revision_parser *parser,
		  const struct vcs_oid *id, struct vcs_error *err)
{
	struct object_info info = { 0 };
	int rc = odb_read_info(&info, reader_of(parser), id, err);

	*out = info.type;
	return rc;
}

static int note_link(void *context, const struct object_link *link, struct vcs_error *err UNUSED)
{
	struct nth_link *search = context;

	if (link->kind == search->kind && search->remaining && !--search->remaining)
		search->found = link->id;
	return 0;
}

/* *@out is zero if there is no such link. */
static int find_link(struct vcs_oid *out, struct revision_parser *parser, const struct vcs_oid *id,
		     struct nth_link search, struct vcs_error *err)
{
	const struct vcs_hash *hash = parser->repo->hash;
	enum vcs_object_type type;
	int rc = odb_read(&parser->body, &type, reader_of(parser), id, err);

	if (rc)
		return rc;
	rc = object_each_link(type, buffer_span(&parser->body), hash, note_link, &search, err);
	if (rc)
		return error_wrap(err, rc, "%s %s", object_type_name(type), oid_hex(id, hash).text);
	*out = search.found;
	return 0;
}

static int peel_once(struct vcs_oid *id, struct revision_parser *parser, enum vcs_object_type type,
		     enum vcs_object_type wanted, struct vcs_error *err)
{
	struct nth_link search = { .kind = LINK_TAG_TARGET, .remaining = 1 };

	if (type == VCS_OBJECT_COMMIT && wanted == VCS_OBJECT_TREE)
		search.kind = LINK_TREE;
	else if (type != VCS_OBJECT_TAG)
		return error_set(err, VCS_ENOTFOUND, "%s is a %s, not a %s",
				 oid_hex(id, parser->repo->hash).text, object_type_name(type),
				 object_type_name(wanted));
	return find_link(id, parser, id, search, err);
}

int revision_peel(struct vcs_oid *id, struct revision_parser *parser, enum vcs_object_type type,
		  struct vcs_error *err)
{
	struct oid_set seen = { 0 };
	enum vcs_object_type actual;
	int rc = revision_type(&actual, parser, id, err);

	while (!rc && (type == VCS_OBJECT_NONE ? actual == VCS_OBJECT_TAG : actual != type)) {
		bool added;

		rc = oid_set_add(NULL, &added, &seen, id, err);
		if (!rc && !added)
			rc = error_set(err, VCS_ECORRUPT, "%s leads back to itself; run `vcs fsck`",
				       oid_hex(id, parser->repo->hash).text);
		if (!rc)
			rc = peel_once(id, parser, actual, type, err);
		if (!rc)
			rc = revision_type(&actual, parser, id, err);
	}
	oid_set_release(&seen);
	return rc;
}

static int revision_parent(struct vcs_oid *commit, struct revision_parser *parser, uint64_t number,
			   struct vcs_error *err)
{
	const struct vcs_hash *hash = parser->repo->hash;
	struct nth_link search = { .kind = LINK_PARENT, .remaining = number };
	struct vcs_oid parent;
	int rc = parser->shallow_is_read ? 0 : shallow_read(&parser->shallow, parser->repo, err);

	parser->shallow_is_read = !rc;
	if (!rc && oid_set_contains(&parser->shallow, commit))
		rc = error_set(err, VCS_ENOTFOUND, "this shallow clone ends at %s%s",
			       oid_hex(commit, hash).text,
			       advice_for(hash, "; `git fetch --unshallow` gets the rest", ""));
	if (!rc)
		rc = find_link(&parent, parser, commit, search, err);
	if (!rc && oid_is_zero(&parent))
		rc = error_set(err, VCS_ENOTFOUND, "commit %s has no parent %" PRIu64,
			       oid_hex(commit, hash).text, number);
	if (!rc)
		*commit = parent;
	return rc;
}

/* Moves @walk to the entry @name of the tree @id. */
static int find_entry(struct tree_walk *walk, struct vcs_oid id, struct span name,
		      struct vcs_error *err)
{
	int rc;

	walk->depth = 0;
	rc = tree_walk_enter(walk, id, err);
	while (!rc && !(rc = tree_walk_next(walk, err)) && walk->depth)
		if (span_equal(walk->entry.name, name))
			return 0;
	return rc ? rc :
		    error_set(err, VCS_ENOTFOUND, "that path does not exist: there is no '%.*s'",
			      SPAN_ARG(name));
}

static int revision_descend(struct vcs_oid *id, struct revision_parser *parser, struct span path,
			    struct vcs_error *err)
{
	struct tree_walk walk = { .reader = reader_of(parser) };
	int rc = 0;

	while (!rc && path.size) {
		struct span name;
		bool is_directory = cursor_take_until(&name, &path, '/');

		if (!is_directory)
			cursor_take(&name, &path, path.size);
		rc = find_entry(&walk, *id, name, err);
		if (!rc && is_directory && tree_mode_type(walk.entry.mode) != VCS_OBJECT_TREE)
			rc = error_set(err, VCS_ENOTFOUND,
				       "that path does not exist: '%.*s' is no directory",
				       SPAN_ARG(name));
		if (!rc)
			*id = walk.id;
	}
	tree_walk_release(&walk);
	return rc;
}

/* Keeps a branch named "config" or "index" from being looked for in the file of that name. */
static bool is_full_ref_name(const char *name)
{
	return string_starts_with(name, "refs/") || string_starts_with(name, "worktrees/") ||
	       string_starts_with(name, "main-worktree/") ||
	       !name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_-")];
}

static int find_ref(struct vcs_oid *out, const struct vcs_repo *repo, struct span name,
		    struct vcs_error *err)
{
	for (size_t i = 0; i < REF_RULE_COUNT; i++) {
		char *full = string_format("%s%.*s%s", ref_rules[i].before, SPAN_ARG(name),
					   ref_rules[i].after);
		int rc = full ? VCS_ENOTFOUND : error_no_memory(err);

		if (full && is_full_ref_name(full))
			rc = refs_resolve(out, repo, full, err);
		free(full);
		if (rc != VCS_ENOTFOUND && rc != VCS_EINVALID)
			return rc;
	}
	if (span_is(name, "HEAD"))
		return error_set(err, VCS_ENOTFOUND, "the current branch has no commit yet");
	return error_set(err, VCS_ENOTFOUND, "no such ref or object");
}

/* Takes "^{WORD}". */
static bool take_braces(struct span *word, struct span *in)
{
	struct span rest = *in;

	if (!cursor_skip_prefix(&rest, "^{") || !cursor_take_until(word, &rest, '}'))
		return false;
	*in = rest;
	return true;
}

/* Takes "^{ALG}". */
static const struct vcs_hash *take_hash(struct span *in)
{
	const struct vcs_hash *hash;
	struct span rest = *in, word;
	char name[64] = { 0 };

	if (!take_braces(&word, &rest) || word.size >= sizeof(name))
		return NULL;
	memcpy(name, word.data, word.size);
	hash = hash_by_name(name);
	if (hash)
		*in = rest;
	return hash;
}

/* What the first of @suffixes needs, which tells short ids apart. */
static enum vcs_object_type wanted_type(struct span suffixes, bool has_path)
{
	enum vcs_object_type type;
	struct span word;

	if (!suffixes.size)
		return has_path ? VCS_OBJECT_TREE : VCS_OBJECT_NONE;
	if (!take_braces(&word, &suffixes))
		return VCS_OBJECT_COMMIT;
	type = object_type_parse(word);
	return type == VCS_OBJECT_COMMIT || type == VCS_OBJECT_TREE ? type : VCS_OBJECT_NONE;
}

/* "v1.0-4-g1a2b3c4", as `git describe` prints it. */
static bool parse_description(struct abbreviation *typed)
{
	struct span text = typed->text;
	size_t start = text.size;

	while (start && hex_digit_value(text.data[start - 1]) >= 0)
		start--;
	if (start <= strlen("-g") || !span_is(span_of(text.data + start - 2, 2), "-g"))
		return false;
	cursor_skip(&typed->text, start);
	typed->wanted = VCS_OBJECT_COMMIT;
	return oid_prefix_parse(&typed->prefix, typed->text);
}

/* An object may have arrived since the alias was made, and a native match wins. */
static int yield_to_native(const struct vcs_oid *id, struct vcs_repo *repo,
			   const struct abbreviation *typed, struct vcs_error *err)
{
	char name[sizeof(ALIAS_PREFIX) + OID_MAX_HEX_SIZE];
	const struct map_set *maps;
	struct vcs_oid value;
	bool shadows = false;
	int rc;

	snprintf(name, sizeof(name), ALIAS_PREFIX "%.*s", SPAN_ARG(typed->text));
	if (refs_resolve(&value, repo, name, NULL))
		return 0;
	rc = repo_maps(&maps, repo, err);
	if (!rc && ref_is_alias(&(struct ref){ name, .id = *id }, repo, maps, NULL))
		rc = alias_would_shadow(&shadows, repo, &typed->prefix, id, err);
	return shadows ? VCS_ENOTFOUND : rc;
}

static int resolve_base(struct vcs_oid *out, struct revision_parser *parser,
			struct abbreviation *typed, struct vcs_error *err)
{
	struct vcs_repo *repo = parser->repo;
	bool is_hex = oid_prefix_parse(&typed->prefix, typed->text);
	int rc;

	if (typed->hash && !is_hex)
		return error_set(
			err, VCS_EINVALID,
			"only an id may come before ^{%s}; to print a revision's other name, "
			"use --as=%s",
			typed->hash->name, typed->hash->name);
	if (is_hex && (typed->hash || typed->prefix.digits == 2 * repo->hash->digest_size))
		return abbreviation_resolve(out, parser, typed, err);
	rc = find_ref(out, repo, span_is(typed->text, "@") ? span_of_string("HEAD") : typed->text,
		      err);
	if (!rc && is_hex)
		rc = yield_to_native(out, repo, typed, err);
	if (rc == VCS_ENOTFOUND && (is_hex || parse_description(typed)))
		rc = abbreviation_resolve(out, parser, typed, err);
	return rc;
}

static int apply_braces(struct vcs_oid *id, struct revision_parser *parser, struct span word,
			struct vcs_error *err)
{
	enum vcs_object_type type = object_type_parse(word);

	if (span_is(word, "object"))
		return revision_type(&type, parser, id, err);
	if (word.size && type == VCS_OBJECT_NONE)
		return error_set(err, VCS_EINVALID,
				 "^{...} takes commit, tree, blob, tag, object, nothing, or, right "
				 "after an id, the name of a hash");
	return revision_peel(id, parser, type, err);
}

static int apply_suffix(struct vcs_oid *id, struct revision_parser *parser, struct span *in,
			struct vcs_error *err)
{
	struct span word;
	uint64_t number;
	bool ancestor;
	int rc;

	if (take_braces(&word, in))
		return apply_braces(id, parser, word, err);
	ancestor = cursor_skip_prefix(in, "~");
	if (!ancestor && !cursor_skip_prefix(in, "^"))
		return error_set(err, VCS_EINVALID, "expected ~N, ^N, ^{TYPE} or :PATH at '%.*s'",
				 SPAN_ARG(*in));
	if (!cursor_take_decimal(&number, in))
		number = 1;
	rc = revision_peel(id, parser, VCS_OBJECT_COMMIT, err);
	if (!ancestor)
		return rc || !number ? rc : revision_parent(id, parser, number, err);
	for (; !rc && number; number--)
		rc = revision_parent(id, parser, 1, err);
	return rc;
}

/* The current directory as seen from the top of the work tree: "", or ending in a slash. */
static int append_current_directory(struct buffer *out, const struct vcs_repo *repo,
				    struct vcs_error *err)
{
	struct span inside;
	struct path here;
	int rc = path_resolve(&here, ".", err);

	if (rc)
		return rc;
	inside = span_of_string(here.text);
	if (!repo->work_tree || !cursor_skip_prefix(&inside, repo->work_tree) ||
	    (inside.size && !cursor_skip_prefix(&inside, "/")))
		return error_set(err, VCS_EINVALID, "a relative path works only in the work tree");
	buffer_append_span(out, inside);
	if (inside.size)
		buffer_append_byte(out, '/');
	return buffer_check(out, err);
}

static int make_path_from_top(struct buffer *out, const struct vcs_repo *repo, struct span path,
			      struct vcs_error *err)
{
	int rc = append_current_directory(out, repo, err);

	while (!rc && path.size) {
		struct span name;
		bool slash = cursor_take_until(&name, &path, '/');

		if (!slash)
			cursor_take(&name, &path, path.size);
		if (span_is(name, "..")) {
			if (!out->size)
				return error_set(err, VCS_EINVALID,
						 "the path leaves the work tree");
			out->size--;
			while (out->size && out->data[out->size - 1] != '/')
				out->size--;
		} else if (name.size && !span_is(name, ".")) {
			buffer_printf(out, "%.*s%s", SPAN_ARG(name), slash ? "/" : "");
		}
		rc = buffer_check(out, err);
	}
	return rc;
}

static int apply_path(struct vcs_oid *id, struct revision_parser *parser, struct span path,
		      struct vcs_error *err)
{
	struct buffer from_top = { 0 };
	int rc = revision_peel(id, parser, VCS_OBJECT_TREE, err);

	if (!rc && (span_starts_with(path, "./") || span_starts_with(path, "../"))) {
		rc = make_path_from_top(&from_top, parser->repo, path, err);
		path = buffer_span(&from_top);
	}
	if (!rc)
		rc = revision_descend(id, parser, path, err);
	buffer_release(&from_top);
	return rc;
}

static int check_supported(const char *text, struct span revision, struct vcs_error *err)
{
	if (text[0] == ':')
		return error_set(err, VCS_EINVALID,
				 "the index and message searches cannot be named; use REV:PATH");
	if (memmem(revision.data, revision.size, "@{", 2))
		return error_set(err, VCS_EINVALID, "@{...} is not supported; name the ref or id");
	if (memmem(revision.data, revision.size, "..", 2))
		return error_set(err, VCS_EINVALID, "one revision is needed here, not a range");
	if (!strcspn(text, "~^"))
		return error_set(err, VCS_EINVALID, "a revision starts with a ref or an id");
	return 0;
}

int revision_parse(struct vcs_oid *out, struct revision_parser *parser, const char *text,
		   struct vcs_error *err)
{
	struct span path = span_of_string(text), suffixes = path;
	bool has_path = cursor_take_until(&suffixes, &path, ':');
	struct abbreviation typed = { 0 };
	int rc = check_supported(text, suffixes, err);

	cursor_take(&typed.text, &suffixes, strcspn(text, "~^:"));
	typed.hash = take_hash(&suffixes);
	typed.wanted = wanted_type(suffixes, has_path);
	if (!rc)
		rc = resolve_base(out, parser, &typed, err);
	while (!rc && suffixes.size)
		rc = apply_suffix(out, parser, &suffixes, err);
	if (!rc && has_path)
		rc = apply_path(out, parser, path, err);
	return rc ? error_wrap(err, rc, "cannot resolve '%.200s'", text) : 0;
}

void revision_parser_release(struct revision_parser *parser)
{
	odb_reader_release(&parser->reader);
	buffer_release(&parser->body);
	oid_set_release(&parser->shallow);
	parser->shallow_is_read = false;
}
