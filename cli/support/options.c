#include "cli/support/options.h"

#include "cli/support/suggest.h"
#include "cli/support/values.h"

struct option_parser {
	const struct option *options;
	struct arguments *args;
	char **next;
};

static int parse_hash(const struct vcs_hash **out, const struct option *option, const char *text,
		      struct vcs_error *err)
{
	return option->kind == OPTION_FORMAT ? parse_object_format(out, text, err) :
					       parse_algorithm(out, text, err);
}

static int add_algorithms(const struct option *option, const char *names, struct vcs_error *err)
{
	struct string_list *list = option->list;
	int rc;

	do {
		struct span name = span_of(names, strcspn(names, ","));
		const struct vcs_hash *hash;

		rc = string_list_adopt(list, string_from_span(name), err);
		if (!rc)
			rc = parse_hash(&hash, option, list->items[list->count - 1], err);
		names += name.size;
	} while (!rc && *names++);
	return rc;
}

static int set_value(const struct option *option, const char *value, struct vcs_error *err)
{
	switch (option->kind) {
	case OPTION_ALGORITHM:
	case OPTION_FORMAT:
		return option->list ? add_algorithms(option, value, err) :
				      parse_hash(option->hash, option, value, err);
	case OPTION_THREADS:
		return parse_threads(option->threads, value, err);
	case OPTION_NUMBER:
		return parse_number(option->number, value, err);
	case OPTION_SIZE:
		return parse_size(option->number, value, err);
	case OPTION_CHOICE:
		return parse_choice(option->choice, value, option->choices, err);
	default:
		if (option->list)
			return string_list_add(option->list, value, err);
		*option->text = value;
		return 0;
	}
}

static void clear_value(const struct option *option)
{
	if (option->list) {
		string_list_release(option->list);
		return;
	}
	switch (option->kind) {
	case OPTION_FLAG:
		*option->flag = false;
		break;
	case OPTION_ALGORITHM:
	case OPTION_FORMAT:
		*option->hash = NULL;
		break;
	case OPTION_THREADS:
		*option->threads = 0;
		break;
	case OPTION_NUMBER:
	case OPTION_SIZE:
		*option->number = 0;
		break;
	case OPTION_CHOICE:
		*option->choice = 0;
		break;
	default:
		*option->text = NULL;
	}
}

/* @attached is the value written in the same word as @spelling, if there was one. */
static int take_value(struct option_parser *parser, const struct option *option,
		      const char *spelling, const char *attached, struct vcs_error *err)
{
	const char *value = attached ? attached : option->implied;
	int rc;

	if (!value && !*parser->next)
		return usage_error(err, "%s needs a value", spelling);
	rc = set_value(option, value ? value : *parser->next++, err);
	return rc ? error_wrap(err, rc, "%s", spelling) : 0;
}

static const struct option *find_long(const struct option *options, const char *name)
{
	for (const struct option *option = options; option && option->kind; option++)
		if ((option->name && !strcmp(name, option->name)) ||
		    (option->alias && !strcmp(name, option->alias)))
			return option;
	return NULL;
}

/* "--no-quiet" undoes "--quiet", and "--verify" undoes "--no-verify". */
static const struct option *find_opposite(const struct option *options, const char *name)
{
	if (string_starts_with(name, "no-"))
		return find_long(options, name + strlen("no-"));
	for (const struct option *option = options; option && option->kind; option++)
		if (option->name && string_starts_with(option->name, "no-") &&
		    !strcmp(name, option->name + strlen("no-")))
			return option;
	return NULL;
}

static const struct option *find_short(const struct option *options, char letter)
{
	for (const struct option *option = options; option && option->kind; option++)
		if (option->letter == letter)
			return option;
	return NULL;
}

static struct suggestion nearest_option(const struct option *options, const char *typed)
{
	struct suggestion guess = { .typed = typed };

	for (const struct option *option = options; option && option->kind; option++) {
		if (option->name)
			suggestion_consider(&guess, span_of_string(option->name));
		if (option->alias)
			suggestion_consider(&guess, span_of_string(option->alias));
	}
	suggestion_consider(&guess, span_of_string("help"));
	return guess;
}

static int unknown_option(const struct option *options, const char *word, struct vcs_error *err)
{
	const char *name = word + strspn(word, "-"), *prefix = "--";
	struct suggestion guess = nearest_option(options, name);

	if (!guess.best.size && string_starts_with(name, "no-")) {
		guess = nearest_option(options, name + strlen("no-"));
		prefix = "--no-";
	}
	return usage_error(err, "unknown option '%s'%s", word, suggestion_text(&guess, prefix));
}

static void add_operand(struct arguments *args, char *word)
{
	args->operands[args->count++] = word;
	if (!args->has_dashes)
		args->before_dashes = args->count;
}

static int parse_long(struct option_parser *parser, char *word, struct vcs_error *err)
{
	char *value = strchr(word, '=');
	const struct option *option, *opposite;

	if (value)
		*value++ = '\0';
	option = find_long(parser->options, word + 2);
	opposite = find_opposite(parser->options, word + 2);
	if (!option && (!opposite || opposite->kind == OPTION_IN_ORDER))
		return unknown_option(parser->options, word, err);
	if (option && option_takes_value(option))
		return take_value(parser, option, word, value, err);
	if (value)
		return usage_error(err, "%s takes no value", word);

	if (!option)
		clear_value(opposite);
	else if (option->kind == OPTION_IN_ORDER)
		add_operand(parser->args, word);
	else
		*option->flag = true;
	if (option && option->given)
		*option->given = true;
	return 0;
}

static int parse_letters(struct option_parser *parser, const char *word, struct vcs_error *err)
{
	for (const struct option *option = parser->options; option && option->kind; option++)
		if (option->is_digits && word[1] >= '0' && word[1] <= '9')
			return take_value(parser, option, word, word + 1, err);
	for (const char *at = word + 1; *at; at++) {
		const struct option *option = find_short(parser->options, *at);
		const char spelling[] = { '-', *at, '\0' };

		if (!option)
			return unknown_option(parser->options, word, err);
		if (option_takes_value(option))
			return take_value(parser, option, spelling, at[1] ? at + 1 : NULL, err);
		*option->flag = true;
	}
	return 0;
}

int options_parse(struct arguments *out, const struct option *options, char **words,
		  struct vcs_error *err)
{
	struct option_parser parser = { options, out, words };
	int rc = 0;

	*out = (struct arguments){ .operands = words };
	while (!rc && *parser.next && !out->wants_help) {
		char *word = *parser.next++;

		if (out->has_dashes || word[0] != '-' || !word[1])
			add_operand(out, word);
		else if (!strcmp(word, "--"))
			out->has_dashes = true;
		else if (!strcmp(word, "--help") || !strcmp(word, "-h"))
			out->wants_help = true;
		else if (word[1] == '-')
			rc = parse_long(&parser, word, err);
		else
			rc = parse_letters(&parser, word, err);
	}
	words[out->count] = NULL;
	return rc;
}

void options_release(const struct option *options)
{
	for (const struct option *option = options; option && option->kind; option++)
		if (option->list)
			string_list_release(option->list);
}
