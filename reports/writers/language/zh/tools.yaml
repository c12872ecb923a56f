# Runs under a simulator or a sanitizer.

"the simulator {name}": "仿真器 {name}"
"under {text}": "在 {text} 下运行"
"simulated, under {text}": "仿真设备，在 {text} 下运行"
"under {text}, with no NPU": "在 {text} 下运行，未使用 NPU"
"real kernels under {text}, with no NPU": "真实核函数在 {text} 下运行，未使用 NPU"
"under {text}, which may be a simulator": "在 {text} 下运行，该程序可能是仿真器"
"No NPU took part": "没有使用 NPU"
"The worker had no NPU open, and {text} may be a simulator, so a pass is not a device result":
  "工作进程没有打开 NPU，且 {text} 可能是仿真器，因此通过不代表真机结果"
"Real kernels ran under {text}, and no NPU took part": "真实核函数在 {text} 下运行，没有使用 NPU"
"A pass says nothing about their speed, or about faults that depend on the timing of hardware":
  "用例通过不代表其性能，也不能排除与硬件时序有关的问题"
"a simulator is slow, so for a large case try a longer --timeout": "仿真器速度较慢，对于大用例请增大 --timeout"
"the simulator runs only AI Core kernels, and this call needs more: {any}":
  "仿真器只能运行 AI Core 核函数，而该调用还依赖其他部件：{any}"
"in the launch without guards: {any}": "在不带保护区的调用中：{any}"

"mssanitizer reports {raw}": "mssanitizer 报告：{raw}"
"mssanitizer reports errors: {raw}": "mssanitizer 报告了错误：{raw}"
"mssanitizer died or did not finish, so {any}": "mssanitizer 异常终止或未完成，因此{any}"
"in mssanitizer's log, {n} of {n2} kernels have no closing line, so {any}":
  "mssanitizer 日志中，{n2} 个核函数里有 {n} 个没有结束行，因此{any}"
"the case is unchecked": "该用例未经检测"
"the case is unchecked. The log ends with: {raw}": "该用例未经检测。日志末尾：{raw}"
"the case is unchecked, as the log says: {raw}": "该用例未经检测，日志提示：{raw}"
"mssanitizer's log has no closing line, so the case is unchecked": "mssanitizer 日志中没有结束行，因此该用例未经检测"
"the call may launch no AI Core kernel, or the sanitizer may not see it": "该调用可能没有下发 AI Core 核函数，或检测工具没有捕获到它"

"{n} illegal_read": "{n} 个 illegal_read"
"{n} illegal_write": "{n} 个 illegal_write"
"{n} out_of_bounds": "{n} 个 out_of_bounds"
"{n} misaligned_access": "{n} 个 misaligned_access"
"{n} uninitialized_read": "{n} 个 uninitialized_read"
"{n} race": "{n} 个 race"
"{n} unpaired_sync": "{n} 个 unpaired_sync"
"{n} sanitizer_error": "{n} 个 sanitizer_error"
