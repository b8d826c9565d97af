#include "objects/worktree/attributes.h"

#include <stdlib.h>
#include <strings.h>

#include "lib/quote.h"
#include "objects/repo/advice.h"
#include "objects/revision/revision.h"
#include "objects/worktree/pattern.h"

#define SYSTEM_ATTRIBUTES "/etc/gitattributes"

/* The attributes that can change a file's bytes. */
enum attribute {
	TEXT,
	CRLF,
	EOL,
	FILTER,
	IDENT,
	ENCODING,
	ATTRIBUTE_COUNT
};
static const char *const attribute_names[] = { "text",	 "crlf",  "eol",
					       "filter", "ident", "working-tree-encoding" };

/* Values are kept as written, or as one of these, which no word can be. */
#define SET " set"
#define UNSET " unset"
#define UNSPECIFIED " unspecified"

struct rule {
	struct pattern pattern; /* of a macro, the glob is its name */
	bool is_macro;
	char *values[ATTRIBUTE_COUNT]; /* NULL where the line says nothing */
};

struct rules {
	struct rule *items;
	size_t count;
	size_t capacity;
};

struct attributes {
	const struct vcs_repo *repo;
	attribute_file_reader *read;
	void *context;
	struct revision_parser parser;
	struct vcs_oid tree; /* that @read takes the files from, if one is named */
	struct rules
		stack;	   /* the system's, the user's, then those of each directory down to @dir */
	struct rules info; /* info/attributes, which has the last word */
	struct buffer dir;
	struct buffer text;
	bool ignore_case;
	bool auto_text;	  /* core.autocrlf is true or input */
	bool writes_crlf; /* for text without an eol attribute */
};

static void rule_release(struct rule *rule)
{
	free(rule->pattern.glob);
	for (size_t i = 0; i < ATTRIBUTE_COUNT; i++)
		free(rule->values[i]);
}

static bool cursor_take_word(struct span *out, struct span *in)
{
	size_t size = 0;

	while (cursor_skip_prefix(in, " ") || cursor_skip_prefix(in, "\t"))
		;
	if (span_starts_with(*in, "\"")) {
		for (size = 1; size < in->size && in->data[size] != '"'; size++)
			size += in->data[size] == '\\' && size + 1 < in->size;
	}
	while (size < in->size && in->data[size] != ' ' && in->data[size] != '\t')
		size++;
	return size && cursor_take(out, in, size);
}

static int set_value(struct rule *rule, size_t attribute, struct span value, struct vcs_error *err)
{
	free(rule->values[attribute]);
	rule->values[attribute] = string_from_span(value);
	return rule->values[attribute] ? 0 : error_no_memory(err);
}

/* Macros are expanded where they are used, so one must be defined before that. */
static const struct rule *find_macro(const struct attributes *attributes, struct span name)
{
	const struct rules *const lists[] = { &attributes->info, &attributes->stack };

	for (size_t list = 0; list < ARRAY_SIZE(lists); list++)
		for (size_t i = lists[list]->count; i--;)
			if (lists[list]->items[i].is_macro &&
			    span_is(name, lists[list]->items[i].pattern.glob))
				return &lists[list]->items[i];
	return NULL;
}

static int assign(struct rule *rule, const struct attributes *attributes, struct span word,
		  struct vcs_error *err)
{
	struct span name = word, value = span_of_string(SET);
	const struct rule *macro = find_macro(attributes, word);
	int rc = 0;

	for (size_t i = 0; macro && !rc && i < ATTRIBUTE_COUNT; i++)
		if (macro->values[i])
			rc = set_value(rule, i, span_of_string(macro->values[i]), err);
	if (cursor_skip_prefix(&name, "-"))
		value = span_of_string(UNSET);
	else if (cursor_skip_prefix(&name, "!"))
		value = span_of_string(UNSPECIFIED);
	else if (cursor_take_until(&name, &word, '='))
		value = word;
	for (size_t i = 0; !rc && i < ATTRIBUTE_COUNT; i++)
		if (span_is(name, attribute_names[i]))
			rc = set_value(rule, i, value, err);
	return rc;
}

static int parse_line(struct rule *rule, const struct attributes *attributes, struct span line,
		      size_t base_size, struct vcs_error *err)
{
	struct buffer unquoted = { 0 };
	struct span word;
	int rc;

	if (!cursor_take_word(&word, &line) || word.data[0] == '#')
		return 0;
	if (unquote_path(&unquoted, word))
		word = buffer_span(&unquoted);
	rule->is_macro = cursor_skip_prefix(&word, "[attr]");
	rc = unquoted.failed ? error_no_memory(err) :
			       pattern_parse(&rule->pattern, word, base_size, err);
	buffer_release(&unquoted);
	while (!rc && cursor_take_word(&word, &line))
		rc = assign(rule, attributes, word, err);
	return rc;
}

static bool says_anything(const struct rule *rule)
{
	for (size_t i = 0; i < ATTRIBUTE_COUNT; i++)
		if (rule->values[i])
			return !rule->pattern.negated;
	return false;
}

static int parse_rules(struct rules *rules, const struct attributes *attributes, struct span text,
		       size_t base_size, struct vcs_error *err)
{
	struct span line;
	int rc = 0;

	text_check_mark(&text);
	while (!rc && cursor_take_pattern_line(&line, &text)) {
		struct rule rule = { 0 };

		rc = parse_line(&rule, attributes, line, base_size, err);
		if (!rc)
			rc = ARRAY_RESERVE(rules->items, rules->capacity, rules->count + 1, err);
		if (!rc && says_anything(&rule))
			rules->items[rules->count++] = rule;
		else
			rule_release(&rule);
	}
	return rc;
}

static int load_file(struct rules *rules, struct attributes *attributes, const char *path,
		     struct vcs_error *err)
{
	int rc = pattern_file_read(&attributes->text, path, false, err);

	return rc ? rc : parse_rules(rules, attributes, buffer_span(&attributes->text), 0, err);
}

static int read_from_work_tree(struct buffer *out, void *work_tree, const char *path,
			       struct vcs_error *err)
{
	struct path full;
	int rc = path_format(&full, err, "%s/%s", (const char *)work_tree, path);

	return rc ? rc : pattern_file_read(out, full.text, true, err);
}

static int read_from_tree(struct buffer *out, void *context, const char *path,
			  struct vcs_error *err)
{
	struct attributes *attributes = context;
	struct revision_parser *parser = &attributes->parser;
	char *name =
		string_format("%s:%s", oid_hex(&attributes->tree, parser->repo->hash).text, path);
	enum vcs_object_type type = VCS_OBJECT_NONE;
	struct vcs_oid id;
	int rc = name ? revision_parse(&id, parser, name, err) : error_no_memory(err);

	if (rc == VCS_ENOTFOUND)
		rc = 0;
	else if (!rc)
		rc = odb_read(out, &type, &parser->reader, &id, err);
	if (type != VCS_OBJECT_BLOB)
		buffer_clear(out);
	free(name);
	return rc;
}

/* GIT_ATTR_SOURCE or attr.tree may name a tree to read the ".gitattributes" files from. */
static int find_tree(struct attributes *attributes, struct vcs_repo *repo, struct vcs_error *err)
{
	const char *variable = repo_variable(repo, "GIT_ATTR_SOURCE");
	const char *name = variable;
	int rc = name ? 0 : config_get_string(&name, repo->config, "attr.tree", err);

	if (rc || !name)
		return rc;
	attributes->parser.repo = repo;
	rc = revision_parse(&attributes->tree, &attributes->parser, name, err);
	if (!rc)
		rc = revision_peel(&attributes->tree, &attributes->parser, VCS_OBJECT_TREE, err);
	if (!rc) {
		attributes->read = read_from_tree;
		attributes->context = attributes;
	}
	/* As in git, attr.tree may name a branch that is not born yet. */
	if (!rc || (!variable && rc == VCS_ENOTFOUND))
		return 0;
	return error_wrap(err, rc == VCS_ENOTFOUND ? VCS_EINVALID : rc, "%s",
			  variable ? "GIT_ATTR_SOURCE" : "attr.tree");
}

static int load_current_dir(struct attributes *attributes, struct vcs_error *err)
{
	struct path path;
	int rc = buffer_check(&attributes->dir, err);

	if (!rc)
		rc = path_format(&path, err, "%s.gitattributes", buffer_string(&attributes->dir));
	if (!rc)
		rc = attributes->read(&attributes->text, attributes->context, path.text, err);
	return rc ? rc :
		    parse_rules(&attributes->stack, attributes, buffer_span(&attributes->text),
				attributes->dir.size, err);
}

static int move_to_dir_of(struct attributes *attributes, const char *path, struct vcs_error *err)
{
	struct buffer *dir = &attributes->dir;
	struct rules *stack = &attributes->stack;
	size_t shared = 0;
	int rc = 0;

	for (size_t i = 0; i < dir->size && dir->data[i] == (uint8_t)path[i]; i++)
		shared = path[i] == '/' ? i + 1 : shared;
	dir->size = shared;
	while (stack->count && stack->items[stack->count - 1].pattern.base_size > shared)
		rule_release(&stack->items[--stack->count]);
	for (const char *slash; !rc && (slash = strchr(path + dir->size, '/'));) {
		buffer_append(dir, path + dir->size, (size_t)(slash + 1 - path) - dir->size);
		rc = load_current_dir(attributes, err);
	}
	return rc;
}

static int read_config(struct attributes *attributes, struct vcs_error *err)
{
	const struct config *config = attributes->repo->config;
	const struct config_entry *autocrlf = config_find(config, "core.autocrlf");
	bool is_input = autocrlf && autocrlf->value && !strcasecmp(autocrlf->value, "input");
	const char *eol = "";
	int rc = config_get_bool(&attributes->ignore_case, config, "core.ignoreCase", err);

	if (!rc && autocrlf && !is_input)
		rc = config_entry_bool(&attributes->writes_crlf, autocrlf, err);
	attributes->auto_text = is_input || attributes->writes_crlf;
	if (!rc)
		rc = config_get_string(&eol, config, "core.eol", err);
	if (!attributes->auto_text)
		attributes->writes_crlf = !strcasecmp(eol, "crlf");
	return rc;
}

static int load_system_file(struct attributes *attributes, struct vcs_error *err)
{
	bool skip = false;
	int rc = config_env_bool(&skip, "GIT_ATTR_NOSYSTEM", err);

	return rc || skip ? rc : load_file(&attributes->stack, attributes, SYSTEM_ATTRIBUTES, err);
}

int attributes_open(struct attributes **out, struct vcs_repo *repo, attribute_file_reader *read,
		    void *context, struct vcs_error *err)
{
	struct attributes *attributes = calloc(1, sizeof(*attributes));
	struct path path;
	int rc;

	*out = NULL;
	if (!attributes)
		return error_no_memory(err);
	attributes->repo = repo;
	attributes->read = read ? read : read_from_work_tree;
	attributes->context = read ? context : repo->work_tree;
	rc = find_tree(attributes, repo, err);
	if (!rc)
		rc = read_config(attributes, err);
	if (!rc)
		rc = parse_rules(&attributes->stack, attributes,
				 span_of_string("[attr]binary -text"), 0, err);
	if (!rc)
		rc = load_system_file(attributes, err);
	if (!rc)
		rc = pattern_user_file(&path, repo->config, "core.attributesFile", "attributes",
				       err);
	if (!rc)
		rc = load_file(&attributes->stack, attributes, path.text, err);
	if (!rc)
		rc = load_current_dir(attributes, err);
	if (!rc)
		rc = path_join(&path, repo->common_dir, "info/attributes", err);
	if (!rc)
		rc = load_file(&attributes->info, attributes, path.text, err);
	if (rc)
		attributes_free(attributes);
	else
		*out = attributes;
	return rc;
}

static void rules_release(struct rules *rules)
{
	while (rules->count)
		rule_release(&rules->items[--rules->count]);
	free(rules->items);
}

void attributes_free(struct attributes *attributes)
{
	if (!attributes)
		return;
	rules_release(&attributes->stack);
	rules_release(&attributes->info);
	revision_parser_release(&attributes->parser);
	buffer_release(&attributes->dir);
	buffer_release(&attributes->text);
	free(attributes);
}

static void apply_rules(const char **values, const struct rules *rules, const char *path,
			bool ignore_case)
{
	for (size_t i = 0; i < rules->count; i++) {
		const struct rule *rule = &rules->items[i];

		if (rule->is_macro || !pattern_matches(&rule->pattern, path, false, ignore_case))
			continue;
		for (size_t at = 0; at < ATTRIBUTE_COUNT; at++)
			values[at] = rule->values[at] ? rule->values[at] : values[at];
	}
}

static bool is(const char *value, const char *expected)
{
	return !strcmp(value, expected);
}

static bool contains(const struct span *contents, const char *text, size_t size)
{
	return !contents || (contents->size && memmem(contents->data, contents->size, text, size));
}

static bool has_bare_line_feed(const struct span *contents)
{
	for (size_t i = 0; contents && i < contents->size; i++)
		if (contents->data[i] == '\n' && (!i || contents->data[i - 1] != '\r'))
			return true;
	return !contents;
}

static bool converts_line_ends(const struct attributes *attributes, const char *const *values,
			       enum direction direction, const struct span *contents)
{
	const char *text = is(values[TEXT], UNSPECIFIED) ? values[CRLF] : values[TEXT];
	bool has_eol = is(values[EOL], "lf") || is(values[EOL], "crlf");
	bool guesses = is(text, "auto") || (is(text, UNSPECIFIED) && !has_eol);

	if (is(text, UNSET) || (is(text, UNSPECIFIED) && !has_eol && !attributes->auto_text))
		return false;
	if (guesses && contents && contains(contents, "", 1))
		return false;
	if (direction == TO_REPOSITORY)
		return contains(contents, "\r\n", 2);
	if (!(has_eol ? is(values[EOL], "crlf") : attributes->writes_crlf && !is(text, "input")))
		return false;
	/* text=auto leaves alone a file that has carriage returns already. */
	return has_bare_line_feed(contents) &&
	       !(guesses && contents && contains(contents, "\r", 1));
}

static const char *conversion_of(const struct attributes *attributes, const char *const *values,
				 enum direction direction, const struct span *contents)
{
	if (values[FILTER][0] != ' ')
		return "a filter";
	if (values[ENCODING][0] != ' ' && strcasecmp(values[ENCODING], "UTF-8") != 0)
		return "working-tree-encoding";
	if (is(values[IDENT], SET) && contains(contents, "$Id", 3))
		return "ident expansion";
	if (converts_line_ends(attributes, values, direction, contents))
		return "line-end conversion (text, eol, core.autocrlf)";
	return NULL;
}

int attributes_check(struct attributes *attributes, const char *path, enum direction direction,
		     const struct span *contents, struct vcs_error *err)
{
	const char *values[ATTRIBUTE_COUNT], *conversion;
	int rc = move_to_dir_of(attributes, path, err);

	if (rc)
		return rc;
	for (size_t i = 0; i < ATTRIBUTE_COUNT; i++)
		values[i] = UNSPECIFIED;
	apply_rules(values, &attributes->stack, path, attributes->ignore_case);
	apply_rules(values, &attributes->info, path, attributes->ignore_case);
	conversion = conversion_of(attributes, values, direction, contents);
	if (!conversion)
		return 0;
	return error_set(
		err, VCS_EUNSUPPORTED,
		"%s: attributes or config ask for %s, which vcs does not do; %sturn it off for this path",
		path, conversion, advice_for(attributes->repo->hash, "use git, or ", ""));
}
