#include "objects/bridge/client/transport.h"

#include <signal.h>
#include <stdlib.h>

#include "objects/bridge/client/ssh.h"

/* These describe our repository, and must not reach a program that opens another. */
#define LOCAL_VARIABLES                                                                       \
	"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_PREFIX", \
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_INDEX_FILE", \
		"GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT", "GIT_GRAFT_FILE",  \
		"GIT_SHALLOW_FILE", "GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE"

bool remote_is_http(const struct remote *remote)
{
	return string_starts_with(remote->url, "http://") ||
	       string_starts_with(remote->url, "https://");
}

static const char *service_name(enum service service)
{
	return service == SERVICE_UPLOAD_PACK ? "git-upload-pack" : "git-receive-pack";
}

static int start(struct connection *connection, const char *const *argv, const char *const *env,
		 struct vcs_error *err)
{
	int rc = child_start(&connection->child, &(struct process){ argv, .env = env }, err);

	if (!rc)
		wire_open(&connection->wire, connection->child.from, connection->child.to,
			  connection->shown_url, WIRE_SERVER_LIMIT);
	return rc;
}

/* For free(): shell text. git-shell wants exactly this quoting, with '!' set apart as for csh. */
static char *service_command(const char *program, const char *path)
{
	struct buffer text = { 0 };

	buffer_printf(&text, "%s '", program);
	for (; *path; path++) {
		if (*path == '\'' || *path == '!')
			buffer_printf(&text, "'\\%c'", *path);
		else
			buffer_append_byte(&text, (uint8_t)*path);
	}
	buffer_append_byte(&text, '\'');
	return buffer_detach(&text);
}

static int start_program(struct connection *connection, const struct remote *remote,
			 const struct url *url, enum service service, bool version_2,
			 struct vcs_error *err)
{
	const char *env[] = { version_2 ? "GIT_PROTOCOL=version=2" : "GIT_PROTOCOL",
			      LOCAL_VARIABLES, NULL };
	const char *program = remote->program ? remote->program : service_name(service);
	struct string_list argv = { 0 };
	int rc;

	if (url->scheme == URL_FILE && !remote->program)
		return start(connection,
			     (const char *[]){ "git", program + strlen("git-"), url->path, NULL },
			     env, err);
	if (url->scheme == URL_SSH)
		rc = ssh_command(&argv, remote, url, version_2, err);
	else if (!(rc = string_list_add(&argv, "/bin/sh", err)))
		rc = string_list_add(&argv, "-c", err);
	if (!rc)
		rc = string_list_adopt(&argv, service_command(program, url->path), err);
	if (!rc)
		rc = start(connection, string_list_argv(&argv), env, err);
	string_list_release(&argv);
	return rc;
}

/* One command to a remote helper, and the one line of its answer. */
static int ask_helper(struct buffer *answer, struct wire *wire, const char *command,
		      struct vcs_error *err)
{
	int rc = wire_write_raw(wire, span_of_string(command), err);
	uint8_t byte = 0;
	size_t got = 0;

	buffer_clear(answer);
	while (!rc && !(rc = wire_read_raw(&got, wire, &byte, 1, err)) && got && byte != '\n')
		buffer_append_byte(answer, byte);
	if (!rc && !got)
		rc = error_set(err, VCS_EIO, "%s hung up", wire->peer);
	return rc ? rc : buffer_check(answer, err);
}

/* git's own helper knows the user's proxies, certificates and credentials. */
static int start_http(struct connection *connection, const struct remote *remote,
		      const struct url *url, struct vcs_error *err)
{
	const char *argv[] = { "git",
			       "-c",
			       "protocol.version=2",
			       url->scheme == URL_HTTP ? "remote-http" : "remote-https",
			       *remote->name == '-' ? remote->url : remote->name,
			       remote->url,
			       NULL };
	const char *env[] = { remote->from_repository ? "GIT_PROTOCOL_FROM_USER=0" : NULL, NULL };
	struct wire *wire = &connection->wire;
	struct buffer answer = { 0 };
	int rc = start(connection, argv, env, err);

	connection->stateless = true;
	if (!rc && remote->ip_version)
		rc = ask_helper(&answer, wire,
				remote->ip_version == 4 ? "option family ipv4\n" :
							  "option family ipv6\n",
				err);
	if (!rc && !remote->verbosity)
		rc = ask_helper(&answer, wire, "option verbosity 0\n", err);
	if (!rc)
		rc = ask_helper(&answer, wire, "stateless-connect git-upload-pack\n", err);
	if (!rc && answer.size)
		rc = error_set(
			err, VCS_EUNSUPPORTED,
			"%s speaks dumb HTTP or protocol version 0, and over HTTP vcs needs version 2; use ssh, or fetch from a mirror made with git clone --mirror",
			wire->peer);
	buffer_release(&answer);
	return rc;
}

static int start_service(struct connection *connection, const struct remote *remote,
			 const struct url *url, enum service service, struct vcs_error *err)
{
	int64_t version = 2;
	int rc = config_get_int(&version, remote->config, "protocol.version", err);
	bool version_2 = version == 2 && service == SERVICE_UPLOAD_PACK;

	if (rc)
		return rc;
	if (url->scheme == URL_FILE || url->scheme == URL_SSH)
		return start_program(connection, remote, url, service, version_2, err);
	if (url->scheme == URL_GIT)
		return error_set(err, VCS_EUNSUPPORTED, "%s: vcs does not speak git://; use https",
				 connection->shown_url);
	if (service != SERVICE_UPLOAD_PACK)
		return error_set(err, VCS_EINVALID, "%s: HTTP has no connection for a push",
				 connection->shown_url);
	return start_http(connection, remote, url, err);
}

int connection_open(struct connection *connection, const struct remote *remote,
		    enum service service, struct vcs_error *err)
{
	struct url url = { 0 };
	int rc = remote_check_policy(remote, err);

	if (!rc && !(connection->shown_url = url_shown(remote->url)))
		rc = error_no_memory(err);
	if (!rc)
		rc = url_parse(&url, remote->url, err);
	if (!rc)
		rc = start_service(connection, remote, &url, service, err);
	if (!rc)
		rc = advert_read(&connection->advert, &connection->wire, err);
	/* The program has said why. */
	if (rc == VCS_EIO && connection->child.pid && !connection->wire.spent)
		rc = error_set(
			err, VCS_EIO,
			"cannot read from %s; check that the repository exists and that you have access",
			connection->shown_url);
	url_release(&url);
	return rc;
}

int connection_close(struct connection *connection, int rc, struct vcs_error *err)
{
	bool is_unruly = rc == VCS_ECORRUPT || rc == VCS_ELIMIT || rc == VCS_ECANCELLED;
	int status;

	/* It might not heed the end of its input either. */
	if (is_unruly && connection->child.pid)
		kill(connection->child.pid, SIGTERM);
	status = child_finish(&connection->child);
	if (!rc && status)
		rc = error_set(err, VCS_EIO, "the connection to %s ended with status %d",
			       connection->shown_url, status);
	wire_release(&connection->wire);
	advert_release(&connection->advert);
	free(connection->shown_url);
	*connection = (struct connection){ 0 };
	return rc;
}
