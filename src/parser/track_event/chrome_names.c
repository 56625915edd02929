#include "parser/track_event/chrome_names.h"

#include "generated/wire/track_event.h"
#include "wire/descriptor.h"

/* Zygote's name is the sandbox helper's in Perfetto too, and queries match on it. */
static const char *const process_names[] = {
    [ProcessType_PROCESS_BROWSER] = "Browser",
    [ProcessType_PROCESS_RENDERER] = "Renderer",
    [ProcessType_PROCESS_UTILITY] = "Utility",
    [ProcessType_PROCESS_ZYGOTE] = "SandboxHelper",
    [ProcessType_PROCESS_GPU] = "Gpu",
    [ProcessType_PROCESS_PPAPI_PLUGIN] = "PpapiPlugin",
    [ProcessType_PROCESS_PPAPI_BROKER] = "PpapiBroker",
    [ProcessType_PROCESS_SERVICE_NETWORK] = "Service: network.mojom.NetworkService",
    [ProcessType_PROCESS_SERVICE_TRACING] = "Service: tracing.mojom.TracingService",
    [ProcessType_PROCESS_SERVICE_STORAGE] = "Service: storage.mojom.StorageService",
    [ProcessType_PROCESS_SERVICE_AUDIO] = "Service: audio.mojom.AudioService",
    [ProcessType_PROCESS_SERVICE_DATA_DECODER] = "Service: data_decoder.mojom.DataDecoderService",
    [ProcessType_PROCESS_SERVICE_UTIL_WIN] = "Service: chrome.mojom.UtilWin",
    [ProcessType_PROCESS_SERVICE_PROXY_RESOLVER] =
        "Service: proxy_resolver.mojom.ProxyResolverFactory",
    [ProcessType_PROCESS_SERVICE_CDM] = "Service: media.mojom.CdmServiceBroker",
    [ProcessType_PROCESS_SERVICE_VIDEO_CAPTURE] =
        "Service: video_capture.mojom.VideoCaptureService",
    [ProcessType_PROCESS_SERVICE_UNZIPPER] = "Service: unzip.mojom.Unzipper",
    [ProcessType_PROCESS_SERVICE_MIRRORING] = "Service: mirroring.mojom.MirroringService",
    [ProcessType_PROCESS_SERVICE_FILEPATCHER] = "Service: patch.mojom.FilePatcher",
    [ProcessType_PROCESS_SERVICE_TTS] = "Service: chromeos.tts.mojom.TtsService",
    [ProcessType_PROCESS_SERVICE_PRINTING] = "Service: printing.mojom.PrintingService",
    [ProcessType_PROCESS_SERVICE_QUARANTINE] = "Service: quarantine.mojom.Quarantine",
    [ProcessType_PROCESS_SERVICE_CROS_LOCALSEARCH] =
        "Service: chromeos.local_search_service.mojom.LocalSearchService",
    [ProcessType_PROCESS_SERVICE_CROS_ASSISTANT_AUDIO_DECODER] =
        "Service: chromeos.assistant.mojom.AssistantAudioDecoderFactory",
    [ProcessType_PROCESS_SERVICE_FILEUTIL] = "Service: chrome.mojom.FileUtilService",
    [ProcessType_PROCESS_SERVICE_PRINTCOMPOSITOR] = "Service: printing.mojom.PrintCompositor",
    [ProcessType_PROCESS_SERVICE_PAINTPREVIEW] =
        "Service: paint_preview.mojom.PaintPreviewCompositorCollection",
    [ProcessType_PROCESS_SERVICE_SPEECHRECOGNITION] =
        "Service: media.mojom.SpeechRecognitionService",
    [ProcessType_PROCESS_SERVICE_XRDEVICE] = "Service: device.mojom.XRDeviceService",
    [ProcessType_PROCESS_SERVICE_READICON] = "Service: chrome.mojom.UtilReadIcon",
    [ProcessType_PROCESS_SERVICE_LANGUAGEDETECTION] =
        "Service: language_detection.mojom.LanguageDetectionService",
    [ProcessType_PROCESS_SERVICE_SHARING] = "Service: sharing.mojom.Sharing",
    [ProcessType_PROCESS_SERVICE_MEDIAPARSER] = "Service: chrome.mojom.MediaParserFactory",
    [ProcessType_PROCESS_SERVICE_QRCODEGENERATOR] = "Service: qrcode_generator.mojom.QRCodeService",
    [ProcessType_PROCESS_SERVICE_PROFILEIMPORT] = "Service: chrome.mojom.ProfileImport",
    [ProcessType_PROCESS_SERVICE_IME] = "Service: chromeos.ime.mojom.ImeService",
    [ProcessType_PROCESS_SERVICE_RECORDING] = "Service: recording.mojom.RecordingService",
    [ProcessType_PROCESS_SERVICE_SHAPEDETECTION] =
        "Service: shape_detection.mojom.ShapeDetectionService",
    [ProcessType_PROCESS_RENDERER_EXTENSION] = "Extension Renderer",
    [ProcessType_PROCESS_SERVICE_MEDIA_FOUNDATION] =
        "Service: media.mojom.MediaFoundationServiceBroker",
};

static const char *const thread_names[] = {
    [ThreadType_THREAD_MAIN] = "CrProcessMain",
    [ThreadType_THREAD_IO] = "ChromeIOThread",
    [ThreadType_THREAD_POOL_BG_WORKER] = "ThreadPoolBackgroundWorker&",
    [ThreadType_THREAD_POOL_FG_WORKER] = "ThreadPoolForegroundWorker&",
    [ThreadType_THREAD_POOL_FG_BLOCKING] = "ThreadPoolSingleThreadForegroundBlocking&",
    [ThreadType_THREAD_POOL_BG_BLOCKING] = "ThreadPoolSingleThreadBackgroundBlocking&",
    [ThreadType_THREAD_POOL_SERVICE] = "ThreadPoolService",
    [ThreadType_THREAD_COMPOSITOR] = "Compositor",
    [ThreadType_THREAD_VIZ_COMPOSITOR] = "VizCompositorThread",
    [ThreadType_THREAD_COMPOSITOR_WORKER] = "CompositorTileWorker&",
    [ThreadType_THREAD_SERVICE_WORKER] = "ServiceWorkerThread&",
    [ThreadType_THREAD_NETWORK_SERVICE] = "NetworkService",
    [ThreadType_THREAD_CHILD_IO] = "Chrome_ChildIOThread",
    [ThreadType_THREAD_BROWSER_IO] = "Chrome_IOThread",
    [ThreadType_THREAD_BROWSER_MAIN] = "CrBrowserMain",
    [ThreadType_THREAD_RENDERER_MAIN] = "CrRendererMain",
    [ThreadType_THREAD_UTILITY_MAIN] = "CrUtilityMain",
    [ThreadType_THREAD_GPU_MAIN] = "CrGpuMain",
    [ThreadType_THREAD_CACHE_BLOCKFILE] = "CacheThread_BlockFile",
    [ThreadType_THREAD_MEDIA] = "Media",
    [ThreadType_THREAD_AUDIO_OUTPUTDEVICE] = "AudioOutputDevice",
    [ThreadType_THREAD_AUDIO_INPUTDEVICE] = "AudioInputDevice",
    [ThreadType_THREAD_GPU_MEMORY] = "GpuMemoryThread",
    [ThreadType_THREAD_GPU_VSYNC] = "GpuVSyncThread",
    [ThreadType_THREAD_DXA_VIDEODECODER] = "DXVAVideoDecoderThread",
    [ThreadType_THREAD_BROWSER_WATCHDOG] = "BrowserWatchdog",
    [ThreadType_THREAD_WEBRTC_NETWORK] = "WebRTC_Network",
    [ThreadType_THREAD_WINDOW_OWNER] = "Window owner thread",
    [ThreadType_THREAD_WEBRTC_SIGNALING] = "WebRTC_Signaling",
    [ThreadType_THREAD_WEBRTC_WORKER] = "WebRTC_Worker",
    [ThreadType_THREAD_PPAPI_MAIN] = "CrPPAPIMain",
    [ThreadType_THREAD_GPU_WATCHDOG] = "GpuWatchdog",
    [ThreadType_THREAD_SWAPPER] = "swapper",
    [ThreadType_THREAD_GAMEPAD_POLLING] = "Gamepad polling thread",
    [ThreadType_THREAD_WEBCRYPTO] = "WebCrypto",
    [ThreadType_THREAD_DATABASE] = "Database thread",
    [ThreadType_THREAD_PROXYRESOLVER] = "Proxy Resolver",
    [ThreadType_THREAD_DEVTOOLSADB] = "Chrome_DevToolsADBThread",
    [ThreadType_THREAD_NETWORKCONFIGWATCHER] = "NetworkConfigWatcher",
    [ThreadType_THREAD_WASAPI_RENDER] = "wasapi_render_thread",
    [ThreadType_THREAD_LOADER_LOCK_SAMPLER] = "LoaderLockSampler",
    [ThreadType_THREAD_BROWSER_VSYNC] = "VSyncThread",
    [ThreadType_THREAD_MEMORY_INFRA] = "MemoryInfra",
    [ThreadType_THREAD_SAMPLING_PROFILER] = "StackSamplingProfiler",
    [ThreadType_THREAD_COMPOSITOR_GPU] = "CompositorGpuThread",
};

static struct bytes name_of(const char *const names[], size_t count, uint32_t type_id, int32_t type)
{
    if (type <= 0)
        return NO_BYTES;
    if ((size_t)type < count && names[type])
        return bytes_of(names[type]);
    return descriptor_enum_name(builtin_type(type_id), type);
}

struct bytes chrome_process_name(int32_t type)
{
    return name_of(process_names, COUNT_OF(process_names), ENUM_ProcessType, type);
}

struct bytes chrome_thread_name(int32_t type)
{
    return name_of(thread_names, COUNT_OF(thread_names), ENUM_ThreadType, type);
}
