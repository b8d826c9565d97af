/* Files that people write: config, ignore files and checksum lists. */

#include <stdlib.h>

#include "cli/checksum/list.h"
#include "objects/repo/config/config.h"
#include "objects/repo/config/edit.h"
#include "objects/repo/config/parse.h"
#include "objects/worktree/ignore.h"
#include "t/fuzz/fuzz.h"

#define EDITED_KEY "core.bare"

static void read_as_each_type(const struct config_item *item)
{
	const struct config_entry entry = { (char *)item->key, item->value, "config", item->line,
					    .scope = CONFIG_LOCAL };
	int64_t number;
	bool truth;

	accepted(config_entry_bool(&truth, &entry, &fuzz_error));
	accepted(config_entry_int(&number, &entry, &fuzz_error));
}

/* Lists the entries in @others, except that the value of EDITED_KEY replaces @edited. */
static bool list_config(struct buffer *others, struct buffer *edited, struct span text)
{
	struct config_parser parser = { .text = text, .origin = "config" };
	struct config_item item;
	bool valid;

	buffer_clear(others);
	buffer_clear(edited);
	while ((valid = accepted(config_parser_next(&item, &parser, &fuzz_error))) &&
	       item.kind != CONFIG_ITEM_END) {
		bool is_edited = !strcmp(item.key, EDITED_KEY);

		REQUIRE(item.begin <= item.end && item.end <= text.size);
		if (item.kind != CONFIG_ITEM_ENTRY)
			continue;
		read_as_each_type(&item);
		if (is_edited)
			buffer_clear(edited);
		else
			buffer_append(others, item.key, strlen(item.key) + 1);
		if (item.value)
			buffer_append(is_edited ? edited : others, item.value,
				      strlen(item.value) + 1);
	}
	config_parser_release(&parser);
	return valid;
}

/* A file, then a value. Setting or removing one key changes no other. */
bool fuzz_config(const struct fuzz_input *input)
{
	struct buffer text = { 0 }, value = { 0 }, before = { 0 }, after = { 0 }, edited = { 0 };
	struct span rest = input->bytes, file = take_part(&rest);
	bool valid = list_config(&before, &edited, file);
	const char *wanted;

	buffer_append_span(&text, file);
	buffer_append_span(&value, rest);
	wanted = input->variant ? NULL : buffer_string(&value);
	if (valid && (wanted ? config_text_set(&text, "config", EDITED_KEY, wanted, &fuzz_error) :
			       config_text_unset(&text, "config", EDITED_KEY, &fuzz_error))) {
		REQUIRE(strstr(fuzz_error.message, "bare carriage return"));
		REQUIRE(memchr(input->bytes.data, '\r', input->bytes.size));
		REQUIRE(span_equal(buffer_span(&text), file));
	} else if (valid) {
		REQUIRE(list_config(&after, &edited, buffer_span(&text)));
		REQUIRE(span_equal(buffer_span(&before), buffer_span(&after)));
		REQUIRE(span_equal(buffer_span(&edited),
				   span_of(wanted, wanted ? strlen(wanted) + 1 : 0)));
	}
	buffer_release(&text);
	buffer_release(&value);
	buffer_release(&before);
	buffer_release(&after);
	buffer_release(&edited);
	return valid;
}

/* The value of GIT_CONFIG_PARAMETERS, in which `git -c` hands on its settings. */
bool fuzz_parameters(const struct fuzz_input *input)
{
	struct buffer text = { 0 };
	struct config *config = NULL;
	bool valid;

	/* Unlike setenv(), putenv() keeps no copy. */
	buffer_printf(&text, "GIT_CONFIG_PARAMETERS=");
	buffer_append_span(&text, input->bytes);
	REQUIRE(!putenv((char *)buffer_string(&text)));
	REQUIRE(!setenv("GIT_CONFIG_NOSYSTEM", "1", 1) &&
		!setenv("GIT_CONFIG_GLOBAL", "/dev/null", 1));
	/* An include would have the input name a file to read. */
	valid = !strcasestr(buffer_string(&text), "include") &&
		accepted(config_load(&config, NULL, &fuzz_error));
	for (size_t i = 0; valid && i < config->count; i++)
		REQUIRE(config_find(config, config->entries[i].key));
	REQUIRE(!unsetenv("GIT_CONFIG_PARAMETERS"));
	config_free(config);
	buffer_release(&text);
	return valid;
}

/* A path, then the patterns. No text is malformed, so "accepted" means that the path is ignored. */
bool fuzz_ignore(const struct fuzz_input *input)
{
	struct ignore_rules rules = { .ignore_case = input->variant };
	struct span text = input->bytes;
	struct buffer path = { 0 };
	bool ignored;

	buffer_append_span(&path, take_part(&text));
	REQUIRE(!ignore_parse(&rules, text, 0, &fuzz_error));
	ignored = ignore_matches(&rules, buffer_string(&path), false);
	ignored |= ignore_matches(&rules, buffer_string(&path), true);
	ignore_release(&rules);
	buffer_release(&path);
	return ignored;
}

static void check_line_round_trip(const struct list_line *line, const struct list_style *style)
{
	struct list_reader reader = { .algorithm = line->sum.algorithm, .zero = style->zero };
	struct buffer name = { 0 }, text = { 0 }, name_again = { 0 };
	struct list_line again;

	REQUIRE(line->name.size && !memchr(line->name.data, '\0', line->name.size));
	list_append_name(&name, line);
	list_append_line(&text, style, &line->sum, buffer_string(&name));
	reader.rest = buffer_span(&text);
	REQUIRE(list_next(&again, &reader) && !again.problem);
	list_append_name(&name_again, &again);
	REQUIRE(span_equal(buffer_span(&name), buffer_span(&name_again)));
	REQUIRE(span_equal(span_of(line->sum.digest, line->sum.size),
			   span_of(again.sum.digest, again.sum.size)));
	buffer_release(&name);
	buffer_release(&text);
	buffer_release(&name_again);
}

/* A line that is read and written again, in either style, means the same. */
bool fuzz_checksums(const struct fuzz_input *input)
{
	struct list_reader reader = { .rest = input->bytes,
				      .algorithm = input->hash,
				      .zero = input->variant };
	struct list_line line;
	bool valid = true;

	while (list_next(&line, &reader)) {
		valid &= !line.problem;
		if (line.problem)
			continue;
		check_line_round_trip(&line, &(struct list_style){ .zero = reader.zero });
		check_line_round_trip(&line,
				      &(struct list_style){ .tag = true, .zero = reader.zero });
	}
	return valid;
}
