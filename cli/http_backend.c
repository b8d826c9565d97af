#include <stdio.h>
#include <stdlib.h>

#include "cli/serving.h"
#include "cli/support/output.h"
#include "objects/bridge/server/http/body.h"

static struct serving_options opts = { .stateless = true };

static const struct option options[] = {
	AS_OPTION(&opts.hash),
	TIMEOUT_OPTION(&opts.timeout),
	{ 0 },
};

struct cgi_run {
	struct cgi_variables cgi;
	struct path root;
	struct http_request request;
	struct vcs_repo *repo;
	struct wire client;
	struct http_body body;
};

static const char *variable(const char *name)
{
	const char *value = getenv(name);

	return value ? value : "";
}

/* Without GIT_PROJECT_ROOT, the web server has put its own root before the path. */
static int find_root(struct cgi_run *self, struct vcs_error *err)
{
	const char *root = variable("GIT_PROJECT_ROOT"), *translated = variable("PATH_TRANSLATED");

	if (*root)
		return path_format(&self->root, err, "%s", root);
	if (!*translated)
		return error_set(
			err, VCS_EINVALID,
			"have the web server set GIT_PROJECT_ROOT to the repositories' directory");
	if (!*self->cgi.path || !string_ends_with(translated, self->cgi.path))
		self->cgi.path = translated;
	return path_format(&self->root, err, "%.*s/",
			   (int)(strlen(translated) - strlen(self->cgi.path)), translated);
}

static enum http_status open_repository(struct cgi_run *self, struct vcs_error *err)
{
	const char *marker = getenv("GIT_HTTP_EXPORT_ALL") ? NULL : "git-daemon-export-ok";
	enum http_status status = find_root(self, err) ?
					  HTTP_SERVER_ERROR :
					  http_request_parse(&self->request, &self->cgi, err);
	int rc;

	if (status != HTTP_OK)
		return status;
	opts.root = (struct served_root){ self->root.text, marker, "http.uploadpack" };
	rc = served_open_under(&self->repo, self->root.text, self->request.repository.text, marker,
			       err);
	if (rc)
		return rc == VCS_ENOTFOUND ? HTTP_NOT_FOUND : HTTP_SERVER_ERROR;
	return http_request_permit(&self->request, self->repo->config, variable("REMOTE_USER"),
				   err);
}

static int set_variable(const char *name, const char *value, bool replace, struct vcs_error *err)
{
	return setenv(name, value, replace) ? error_from_errno(err, "cannot set %s", name) : 0;
}

/* Names the repository that was checked, so that git does not look for it anew. */
static int hand_to_git(const struct cgi_run *self, struct vcs_error *err)
{
	struct path path;
	int rc = path_format(&path, err, "%s%s", self->repo->git_dir,
			     self->cgi.path + strlen(self->request.repository.text));

	if (!rc)
		rc = set_variable("GIT_PROJECT_ROOT", "", true, err);
	if (!rc)
		rc = set_variable("PATH_TRANSLATED", path.text, true, err);
	return rc ? rc :
		    serving_become_git((const char *const[]){ "git", "http-backend", NULL }, err);
}

/* As git does, for the protocol's version and for reflogs. */
static int prepare_environment(struct vcs_error *err)
{
	const char *user = variable("REMOTE_USER"), *host = variable("REMOTE_ADDR");
	struct path email;
	int rc = set_variable("GIT_PROTOCOL", variable("HTTP_GIT_PROTOCOL"), false, err);

	if (rc || !*user)
		return rc;
	rc = path_format(&email, err, "%s@http.%s", user, *host ? host : "(none)");
	if (!rc)
		rc = set_variable("GIT_COMMITTER_NAME", user, false, err);
	return rc ? rc : set_variable("GIT_COMMITTER_EMAIL", email.text, false, err);
}

static enum http_status accept_request(struct cgi_run *self, struct vcs_error *err)
{
	enum http_status status = open_repository(self, err);
	int rc;

	if (status != HTTP_OK)
		return status;
	rc = serving_is_gits(self->repo, &opts) ? hand_to_git(self, err) : prepare_environment(err);
	if (!rc)
		rc = http_body_attach(&self->body, &self->client, &self->request, err);
	if (!rc && self->request.service == SERVICE_UPLOAD_PACK && !self->request.wants_advert)
		rc = http_body_hold(&self->body, self->repo->config, err);
	if (rc == VCS_ELIMIT)
		return HTTP_TOO_LARGE;
	if (rc == VCS_ECORRUPT)
		return HTTP_BAD_REQUEST;
	return rc ? HTTP_SERVER_ERROR : HTTP_OK;
}

static void print_status(enum http_status status)
{
	printf("Status: %d %s\r\n"
	       "Expires: Fri, 01 Jan 1980 00:00:00 GMT\r\n"
	       "Pragma: no-cache\r\n"
	       "Cache-Control: no-cache, max-age=0, must-revalidate\r\n",
	       status, http_status_text(status));
}

static bool wants_body(const struct cgi_run *self)
{
	return strcmp(self->cgi.method, "HEAD") != 0;
}

/* git shows the text to its user. What is wrong with the server is for the log alone. */
static void refuse(const struct cgi_run *self, enum http_status status,
		   const struct vcs_error *cause)
{
	message_error("%s", cause->message);
	print_status(status);
	if (status == HTTP_METHOD_NOT_ALLOWED)
		printf("Allow: %s\r\n", self->request.wants_advert ? "GET, HEAD" : "POST");
	printf("Content-Type: text/plain\r\nX-Content-Type-Options: nosniff\r\n\r\n");
	if (wants_body(self))
		output_line("%s", status == HTTP_SERVER_ERROR ?
					  "the server failed; its error log says why" :
					  cause->message);
}

static int answer(struct cgi_run *self, struct vcs_error *err)
{
	enum service service = self->request.service;
	bool is_version_2 = service == SERVICE_UPLOAD_PACK &&
			    protocol_version_parse(getenv("GIT_PROTOCOL")) == 2;
	int rc;

	opts.advertise_only = self->request.wants_advert;
	print_status(HTTP_OK);
	printf("Content-Type: application/x-git-%s-%s\r\n\r\n", service_name(service),
	       opts.advertise_only ? "advertisement" : "result");
	rc = output_flush(err);
	if (rc || !wants_body(self))
		return rc;
	if (opts.advertise_only && !is_version_2) {
		wire_printf(&self->client, "# service=git-%s\n", service_name(service));
		wire_put_flush(&self->client);
	}
	return serving_run(service, self->repo, &self->client, &opts, err);
}

static int run(UNUSED const struct arguments *args, struct vcs_error *err)
{
	struct cgi_run self = { .cgi = {
					.method = variable("REQUEST_METHOD"),
					.path = variable("PATH_INFO"),
					.query = variable("QUERY_STRING"),
					.content_type = variable("CONTENT_TYPE"),
					.content_length = variable("CONTENT_LENGTH"),
					.content_encoding = variable("HTTP_CONTENT_ENCODING"),
				} };
	struct vcs_error cause = { 0 };
	enum http_status status;
	int rc = 0;

	if (!*self.cgi.method)
		return usage_error(err, "REQUEST_METHOD is not set; a web server runs this as CGI");
	serving_open_client(&self.client, &opts);
	status = accept_request(&self, &cause);
	if (status == HTTP_OK)
		rc = answer(&self, err);
	else
		refuse(&self, status, &cause);
	http_body_release(&self.body);
	wire_release(&self.client);
	repo_free(self.repo);
	return rc;
}

const struct command http_backend_command = {
	.name = "http-backend",
	.topic = TOPIC_SERVE,
	.summary = "Serve repositories over HTTP, as a CGI program",
	.usage = "[--as=ALG]",
	.description =
		"Takes the place of git-http-backend, for git's smart protocol only. It serves\n"
		"the repositories under GIT_PROJECT_ROOT that have the file git-daemon-export-ok,\n"
		"or all of them if GIT_HTTP_EXPORT_ALL is set. A path that a symbolic link or a\n"
		".git file leads out of the root is refused.\n"
		"\n"
		"A push needs a user whom the web server has authenticated, even where\n"
		"http.receivepack is true. Setting that or http.uploadpack to false turns the\n"
		"service off. A fetch request may be as large as http.maxRequestBuffer, 10 MiB by\n"
		"default.",
	.examples = "# In a script that the web server runs\n"
		    "GIT_PROJECT_ROOT=/srv/git vcs http-backend --as=sha1",
	.options = options,
	.run = run,
};
