// Remotery's marks, with flags and without. It ends three frames.
#include <Remotery.h>

#include <string>

rmt_PropertyExtern(Health);
rmt_PropertyDefine_F32(Health, 0.5F, NoFlags, "what is left");
rmt_PropertyDefine_U32(Shots, 0, NoFlags, "fired so far");

int main() {
    rmtSettings *settings = rmt_Settings();
    settings->port = 1234;
    Remotery *rmt = nullptr;
    if (rmt_CreateGlobalInstance(&rmt) != RMT_ERROR_NONE) {
        return 1;
    }
    rmt_SetCurrentThreadName("Main");
    for (int frame = 0; frame < 3; frame++) {
        {
            rmt_ScopedCPUSample(Update, RMTSF_Aggregate);
            rmt_ScopedCPUSample(Think);
            const std::string name = "enemy " + std::to_string(frame / 2);
            rmt_BeginCPUSampleDynamic(name.c_str(), 0);
            rmt_BeginCPUSampleDynamic("aim");
            rmt_PropertyAdd_U32(Shots, 2);
            rmt_EndCPUSample();
            rmt_EndCPUSample();
            rmt_ScopedOpenGLSample(Unbound);
        }
        rmt_PropertySet_F32(Health, 0.25F * static_cast<float>(frame));
        rmt_PropertySnapshotAll();
        rmt_PropertyFrameResetAll();
        rmt_MarkFrame();
    }
    rmt_LogText("50% done");
    rmt_DestroyGlobalInstance(rmt);
    (void)rmt;
#if RMT_ENABLED
    return rmt_PropertyGetValue(&Shots).U32 == 6 ? 0 : 1;
#endif
}
