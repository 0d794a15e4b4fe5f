/* A client's bytes, and the order of everything around them: see the rig for the input's form. */
#include "tests/support/fuzz.h"
#include "tests/support/session/rig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static rig_transcript transcript;
    rig_play(data, size, &transcript);
    rig_check(&transcript);
    return 0;
}
