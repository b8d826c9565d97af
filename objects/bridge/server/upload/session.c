#include "objects/bridge/server/upload/session.h"

int serve_upload_pack(const struct serving *serving, struct vcs_error *err)
{
	struct upload upload = { .serving = serving, serving->client };
	struct vcs_error failure = { 0 };
	int rc;

	reply_open(&upload.reply, serving);
	rc = upload_settings_load(&upload.settings, serving->repo->config, &failure);
	if (!rc)
		rc = ref_visibility_load(&upload.visibility, serving->repo, "uploadpack", &failure);
	if (!rc)
		rc = bridge_open(&upload.bridge, serving->repo, serving->hash, &upload.reply.output,
				 &failure);
	if (serving->root.dir)
		upload.bridge.root = serving->root;
	if (!rc)
		rc = serving->version == 2 ? upload_serve_v2(&upload, &failure) :
					     upload_serve_v0(&upload, &failure);
	if (!rc)
		rc = wire_send(upload.client, &failure);
	if (rc)
		reply_report(&upload.reply, &failure);
	if (rc && err)
		*err = failure;
	bridge_release(&upload.bridge);
	ref_visibility_release(&upload.visibility);
	reply_release(&upload.reply);
	return rc;
}
