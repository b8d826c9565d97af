#include "objects/repo/identity.h"

#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "objects/repo/advice.h"
#include "objects/repo/date.h"

struct identity_source {
	const char *variable;
	const char *key;
};

static const struct role {
	const char *title;
	struct identity_source name;
	struct identity_source email;
	const char *date_variable;
} roles[] = {
	[IDENTITY_AUTHOR] = { "author",
			      { "GIT_AUTHOR_NAME", "author.name" },
			      { "GIT_AUTHOR_EMAIL", "author.email" },
			      "GIT_AUTHOR_DATE" },
	[IDENTITY_COMMITTER] = { "committer",
				 { "GIT_COMMITTER_NAME", "committer.name" },
				 { "GIT_COMMITTER_EMAIL", "committer.email" },
				 "GIT_COMMITTER_DATE" },
};

struct person {
	const char *name; /* either is NULL while unknown */
	const char *email;
	char guessed_name[256];
	char guessed_email[512];
};

static int look_up(const char **out, const struct config *config,
		   const struct identity_source *source, const char *shared_key,
		   struct vcs_error *err)
{
	int rc;

	*out = getenv(source->variable);
	if (*out)
		return 0;
	rc = config_get_string(out, config, source->key, err);
	if (rc || (*out && **out))
		return rc;
	*out = NULL;
	return config_get_string(out, config, shared_key, err);
}

/* From the account and the host's name. An address without a domain is too poor for @strict. */
static void guess(struct person *person, bool strict)
{
	const char *login = "unknown", *full_name = "", *email = getenv("EMAIL");
	char strings[4096], host[256] = "";
	struct passwd entry, *found = NULL;

	if (!getpwuid_r(getuid(), &entry, strings, sizeof(strings), &found) && found) {
		login = entry.pw_name;
		full_name = entry.pw_gecos ? entry.pw_gecos : "";
	}
	if (!strict && !strcspn(full_name, ","))
		full_name = login;
	if (gethostname(host, sizeof(host) - 1))
		host[0] = '\0';
	snprintf(person->guessed_name, sizeof(person->guessed_name), "%.*s",
		 (int)strcspn(full_name, ","), full_name);
	snprintf(person->guessed_email, sizeof(person->guessed_email), "%.200s@%s%s", login, host,
		 strchr(host, '.') ? "" : ".(none)");
	if (!person->name || (!strict && !*person->name))
		person->name = person->guessed_name;
	if (!person->email && email && *email)
		person->email = email;
	if (!person->email && (!strict || (found && strchr(host, '.'))))
		person->email = person->guessed_email;
}

static bool is_trimmed(uint8_t byte)
{
	return byte <= ' ' || strchr(",:;<>\"\\'", byte);
}

/* As git does: no stray punctuation at the ends, and nothing that delimits the line's parts. */
static void append_clean(struct buffer *out, const char *text)
{
	struct span in = span_of_string(text);
	uint8_t byte;

	while (in.size && is_trimmed(in.data[0]))
		cursor_skip(&in, 1);
	while (in.size && is_trimmed(in.data[in.size - 1]))
		in.size--;
	while (cursor_take_byte(&byte, &in))
		if (!strchr("\n<>", byte))
			buffer_append_byte(out, byte);
}

static int refuse_unknown(const struct config *config, const struct role *role, const char *what,
			  struct vcs_error *err)
{
	const struct config_entry *format = config_find(config, "extensions.objectFormat");
	const struct vcs_hash *hash = format && format->value ? hash_by_name(format->value) : NULL;
	/* Even `git config --global` gives up inside a repository that git cannot open. */
	const char *git = hash ? advice_for(hash, "git", "git -C /") : "git";

	return error_set(
		err, VCS_EINVALID,
		"the %s's %s is unknown; run `%s config --global user.name \"Your Name\"` and `%s config --global user.email you@example.com`",
		role->title, what, git, git);
}

static int append_person(struct buffer *out, const struct config *config, const struct role *role,
			 bool strict, struct vcs_error *err)
{
	struct person person = { 0 };
	bool config_only = false;
	int rc = look_up(&person.name, config, &role->name, "user.name", err);

	if (!rc)
		rc = look_up(&person.email, config, &role->email, "user.email", err);
	if (!rc && strict)
		rc = config_get_bool(&config_only, config, "user.useConfigOnly", err);
	if (rc)
		return rc;
	if (!config_only && (!person.name || !*person.name || !person.email))
		guess(&person, strict);
	append_clean(out, person.name ? person.name : "");
	if (!person.email || (strict && !out->size && !out->failed))
		return refuse_unknown(config, role, person.email ? "name" : "email address", err);
	buffer_append_string(out, " <");
	append_clean(out, person.email);
	buffer_append_byte(out, '>');
	return 0;
}

static int append_date(struct buffer *out, const char *variable, struct vcs_error *err)
{
	const char *text = getenv(variable);
	struct date date = date_now();

	if (text && *text && !date_parse(&date, text))
		return error_set(err, VCS_EINVALID,
				 "%s: '%s' is no date; write it as '2005-04-07T22:13:13+02:00' "
				 "or '@1112904793 +0200'",
				 variable, text);
	buffer_printf(out, " %" PRId64 " %c%02d%02d", date.time, date.zone < 0 ? '-' : '+',
		      abs(date.zone) / 60, abs(date.zone) % 60);
	return 0;
}

int identity_line(char **out, const struct config *config, enum identity_role role, bool strict,
		  struct vcs_error *err)
{
	struct buffer line = { 0 };
	int rc = append_person(&line, config, &roles[role], strict, err);

	if (!rc)
		rc = append_date(&line, roles[role].date_variable, err);
	*out = rc ? NULL : buffer_detach(&line);
	buffer_release(&line);
	return rc || *out ? rc : error_no_memory(err);
}
