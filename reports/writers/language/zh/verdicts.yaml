# The message of one case: its values and its memory.

# Rules
"bit-exact": "逐位一致"
"integers within {text}": "整数误差不超过 {text}"
"either side of a step": "阶跃点两侧的结果均可"
"{text} + derived bound": "{text} + 推导的误差界"
"the plugin's compare": "插件的 compare"
"the spec's standard ({name})": "插件声明的标准（{name}）"
"a bound derived from the plugin": "由插件推导的误差界"
"the plain rule for plugins": "插件的默认规则"
"judged by {text}": "判定依据为{text}"
"{name} judged by {text}": "{name} 的判定依据为{text}"

# Passes
"all {n} elements match bit for bit": "全部 {n} 个元素逐位一致"
"{n} of {n2} elements match bit for bit": "{n2} 个元素中有 {n} 个逐位一致"
"all {n} elements match, using {n2} of the tolerance": "全部 {n} 个元素一致，容差占用 {n2}"
"{n} of {n2} elements match, using {n3} of the tolerance": "{n2} 个元素中有 {n} 个一致，容差占用 {n3}"
"{n} of {n2} elements are bad, which {text} allows, using {n3} of the tolerance":
  "{n2} 个元素中有 {n} 个错误，在 {text} 允许的范围内，容差占用 {n3}"
"the {n} elements pass {text} as a whole, using {n2} of the tolerance": "{n} 个元素整体通过 {text}，容差占用 {n2}"
"empty, so there is nothing to compare": "空张量，无需比对"
"all {n} elements are unjudged, as they have no one right value": "全部 {n} 个元素的正确结果都不唯一，未作判定"
"{n} unjudged, as they have no one right value": "{n} 个元素的正确结果不唯一，未作判定"
"passes the plugin's compare": "通过插件的 compare"
"not compared, as its plugin gives no golden": "插件未提供标杆，未作比对"
"on other data than its name says, which would have let a wrong output pass": "用例名所指的数据无法检出错误输出，已改用其他数据"
"its tolerance is ignored, as copies and exact integers are compared bit for bit": "搬运类结果和精确整数按逐位一致比对，因此忽略该用例的容差"

# Wrong values
"{n} of {n2} elements are bad": "{n2} 个元素中有 {n} 个错误"
"worst at index {index}: actual {text}, expected {text2}, error {n}":
  "最差位置 {index}：实际值 {text}，标杆值 {text2}，误差 {n}"
"worst at index {index}: actual {text}, expected {text2}, error {n}, allowed {n2}":
  "最差位置 {index}：实际值 {text}，标杆值 {text2}，误差 {n}，允许误差 {n2}"
"worst at index {index}: actual {text}, expected {text2}, error {n}, allowed {n2} (bit-exact)":
  "最差位置 {index}：实际值 {text}，标杆值 {text2}，误差 {n}，允许误差 {n2}（要求逐位一致）"
"{raw} (unrounded {n})": "{raw}（舍入前 {n}）"
"fails the plugin's compare": "未通过插件的 compare"
"fails the plugin's compare: {raw}": "未通过插件的 compare：{raw}"
"fails {text}: {text2}": "未通过 {text}：{text2}"
"{term} {n} (limit {n2})": "{term} {n}（上限 {n2}）"
"{term} over the peer's {n} (limit {n2})": "{term} 与对照实现之比 {n}（上限 {n2}）"
"mean bias in error scales": "平均偏差（以误差尺度计）"
"share of bad elements": "错误元素占比"
"largest error": "最大误差"
"1 - cosine": "1 - 余弦相似度"
"errors in small values over the peer's": "小值域错误数与对照实现之比"
"disagreements with the peer over a NaN or an infinity": "NaN 或 Inf 与对照实现不一致的个数"
"is {spec}, not {spec2}": "实际为 {spec}，应为 {spec2}"
"only with {text}": "仅出现于{text}"
"{n} of {n2} runs gave other bits than the first": "{n2} 次运行中有 {n} 次的结果与第一次不能逐位一致"
"in run {n}, {name} differs in {n2} of {n3} elements": "第 {n} 次运行时，{name} 的 {n3} 个元素中有 {n2} 个不同"
"in run {n}, {name} differs in {n2} of {n3} elements, such as index {index}: {text} after {text2}":
  "第 {n} 次运行时，{name} 的 {n3} 个元素中有 {n2} 个不同，例如位置 {index} 由 {text2} 变为 {text}"

# A test without power
"no element has one right value, so any output would pass": "所有元素的正确结果都不唯一，任何输出都会通过"
"a constant would pass for {raw}: too few or too coarse numbers show no distribution":
  "{raw} 即使是常数也会通过：数据太少或精度太低，无法检验分布"
"zeros would pass for {name}, though they are wrong": "{name} 即使错误地全为 0 也会通过"
"zeros would pass for {name}, though they are wrong (its error may be {n} times its value)":
  "{name} 即使错误地全为 0 也会通过（允许误差为其值的 {n} 倍）"

# Random outputs
"the {n} random elements fit their distribution": "{n} 个随机元素符合预期分布"
"the {n} random bits fit their distribution": "{n} 个随机比特符合预期分布"
"so would ones whose probabilities are off by {n}": "概率偏差不超过 {n} 时无法检出"
"the first is at index {index}: actual {text}, allowed {text2}": "第一个位于 {index}：实际值 {text}，允许 {text2}"
"whole numbers in {raw}": "{raw} 内的整数"
"0 in the padding": "填充部分为 0"
"the {n} elements from position {n2} on repeat those from position {n3} on": "从位置 {n2} 起的 {n} 个元素与从位置 {n3} 起的重复"
"{n} of {n2} pairs of elements {n3} apart lie on one side of {n4}": "相距 {n3} 的 {n2} 对元素中，有 {n} 对位于 {n4} 的同一侧"
"{n} of {n2} elements are at most {n3}": "{n2} 个元素中有 {n} 个不大于 {n3}"
"{n} of {n2} elements from position {n3} on are at most {n4}": "从位置 {n3} 起的 {n2} 个元素中有 {n} 个不大于 {n4}"
"where about {n} are expected": "预期约为 {n}"
"has the same bits with {text}": "改用 {text} 后结果仍逐位相同"
"the {n} elements from position {n2} on stay the same with {text}": "改用 {text} 后，从位置 {n2} 起的 {n} 个元素保持不变"

# Memory
"in launch {n}: {any}": "第 {n} 次调用：{any}"
"1 byte was overwritten at offset {n}": "偏移 {n} 处的 1 个字节被改写"
"{n} bytes were overwritten at offsets {n2} to {n3}": "偏移 {n2} 至 {n3} 处的 {n} 个字节被改写"
"{text} of its storage, in the padding of its blocks": "{text}，位于分块的填充区"
"{text} of its storage, in the gaps of the view": "{text}，位于视图的间隙"
"{text}, before the start of its {n} bytes": "{text}，位于其 {n} 字节内存的起点之前"
"{text} after the end of its {n} bytes": "{text}，位于其 {n} 字节内存的末尾之后"
"that is within the allocator's padding, which --allow-padding permits": "该位置在内存分配器的填充区内，可用 --allow-padding 放行"
"{n} of {n2} elements were changed, {text}": "{n2} 个元素中有 {n} 个被修改，{text}"
"{n} of {n2} elements of {spec} kept both poison patterns, {text}":
  "{spec} 的 {n2} 个元素中有 {n} 个未被写入（两次预填的标记值都保持不变），{text}"
"at index {index}": "位置 {index}"
"from index {index} to {index2}": "位置 {index} 至 {index2}"
"the call reports shape {index}, which does not fit {spec}": "调用返回的形状 {index} 与 {spec} 不符"
"memory outside of it is read, as other values there change {text}": "存在越界读：改变其范围之外的内存会影响 {text}"
"it depends on memory that the kernel has allocated and not written": "结果依赖于核函数已申请但未初始化的内存"
