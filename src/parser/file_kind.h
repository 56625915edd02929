#pragma once

/* What a file holds. To a lab, one that lies beside files of an earlier kind is not a run. */
enum file_kind { FILE_TRACE, FILE_PROFILE, FILE_HEAP_DUMP, FILE_LOG, FILE_KINDS };
