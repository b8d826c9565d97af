#ifndef API_REPORT_H
#define API_REPORT_H

#include "objects/convert/report.h"
#include "vcs/convert.h"

struct vcs_report {
	struct convert_report inner;
};

#endif
