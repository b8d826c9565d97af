#include "objects/bridge/client/ssh.h"

#include <stdlib.h>
#include <strings.h>

/* See ssh.variant in git-config(1). */
enum variant {
	VARIANT_AUTO,
	VARIANT_SIMPLE,
	VARIANT_OPENSSH,
	VARIANT_PLINK,
	VARIANT_TORTOISE,
};

struct ssh {
	const char *program;
	bool is_shell_text;
	enum variant variant;
	int ip_version;
	bool sends_version;
};

static enum variant variant_by_setting(const char *name)
{
	if (!strcmp(name, "auto"))
		return VARIANT_AUTO;
	if (!strcmp(name, "simple"))
		return VARIANT_SIMPLE;
	if (!strcmp(name, "plink") || !strcmp(name, "putty"))
		return VARIANT_PLINK;
	return strcmp(name, "tortoiseplink") ? VARIANT_OPENSSH : VARIANT_TORTOISE;
}

static bool is_called(struct span file, const char *name)
{
	size_t size = strlen(name);

	return file.size >= size && !strncasecmp((const char *)file.data, name, size) &&
	       cursor_skip(&file, size) && (!file.size || span_is(file, ".exe"));
}

static enum variant variant_by_program(const struct ssh *ssh)
{
	struct span file = span_of_string(ssh->program), dir;

	if (ssh->is_shell_text) {
		const char *word = ssh->program + strspn(ssh->program, " \t");
		bool quoted = *word == '"' || *word == '\'';

		file = span_of(word + quoted,
			       strcspn(word + quoted, quoted ? (char[]){ *word, '\0' } : " \t\n"));
	}
	while (cursor_take_until(&dir, &file, '/'))
		continue;
	if (is_called(file, "ssh"))
		return VARIANT_OPENSSH;
	if (is_called(file, "plink"))
		return VARIANT_PLINK;
	return is_called(file, "tortoiseplink") ? VARIANT_TORTOISE : VARIANT_AUTO;
}

static int add_words(struct string_list *argv, const char *first, const char *second,
		     struct vcs_error *err)
{
	int rc = string_list_add(argv, first, err);

	return rc ? rc : string_list_add(argv, second, err);
}

static int add_program(struct string_list *argv, const struct ssh *ssh, struct vcs_error *err)
{
	int rc = ssh->is_shell_text ? add_words(argv, "/bin/sh", "-c", err) : 0;

	if (!rc && ssh->is_shell_text)
		rc = string_list_adopt(argv, string_format("%s \"$@\"", ssh->program), err);
	return rc ? rc : string_list_add(argv, ssh->program, err);
}

static int add_destination(struct string_list *argv, const struct ssh *ssh, const struct url *url,
			   struct vcs_error *err)
{
	int rc = 0;

	if (ssh->variant == VARIANT_SIMPLE && (url->port || ssh->ip_version))
		return error_set(err, VCS_EUNSUPPORTED,
				 "the ssh variant 'simple' cannot set %s; set ssh.variant",
				 url->port ? "a port" : "the IP version");
	if (ssh->variant == VARIANT_OPENSSH && ssh->sends_version)
		rc = add_words(argv, "-o", "SendEnv=GIT_PROTOCOL", err);
	if (!rc && ssh->ip_version)
		rc = string_list_add(argv, ssh->ip_version == 4 ? "-4" : "-6", err);
	if (!rc && ssh->variant == VARIANT_TORTOISE)
		rc = string_list_add(argv, "-batch", err);
	if (!rc && url->port)
		rc = add_words(argv, ssh->variant == VARIANT_OPENSSH ? "-p" : "-P", url->port, err);
	return rc ? rc : string_list_add(argv, url->host, err);
}

/* With -G, OpenSSH only prints its settings. A program that fails is given no options. */
static int probe_variant(struct ssh *ssh, const struct url *url, struct vcs_error *err)
{
	struct string_list argv = { 0 };
	struct buffer ignored = { 0 };
	int status = 0, rc = add_program(&argv, ssh, err);

	ssh->variant = VARIANT_OPENSSH;
	if (!rc)
		rc = string_list_add(&argv, "-G", err);
	if (!rc)
		rc = add_destination(&argv, ssh, url, err);
	if (!rc)
		rc = process_run(&status,
				 &(struct process){ string_list_argv(&argv), .output = &ignored,
						    .errors = &ignored },
				 err);
	if (status)
		ssh->variant = VARIANT_SIMPLE;
	buffer_release(&ignored);
	string_list_release(&argv);
	return rc;
}

int ssh_command(struct string_list *argv, const struct remote *remote, const struct url *url,
		bool sends_version, struct vcs_error *err)
{
	struct ssh ssh = { getenv("GIT_SSH_COMMAND"), .ip_version = remote->ip_version,
			   .sends_version = sends_version };
	const char *variant = getenv("GIT_SSH_VARIANT");
	int rc = variant ? 0 : config_get_string(&variant, remote->config, "ssh.variant", err);

	if (!rc && !ssh.program)
		rc = config_get_string(&ssh.program, remote->config, "core.sshcommand", err);
	if (rc)
		return rc;
	ssh.is_shell_text = ssh.program;
	if (!ssh.program)
		ssh.program = getenv("GIT_SSH");
	if (!ssh.program)
		ssh.program = "ssh";

	ssh.variant = variant ? variant_by_setting(variant) : VARIANT_AUTO;
	if (ssh.variant == VARIANT_AUTO)
		ssh.variant = variant_by_program(&ssh);
	if (ssh.variant == VARIANT_AUTO)
		rc = probe_variant(&ssh, url, err);
	if (!rc)
		rc = add_program(argv, &ssh, err);
	return rc ? rc : add_destination(argv, &ssh, url, err);
}
