# The Chinese of each family in acuity/families.py.
relation: {name: 左右关系, axis: 水平偏移（像素）, unit: 像素, claim: "偏移 {} 像素时能分清左右"}
count: {name: 计数, axis: 圆的数量, unit: 个, claim: "能数到 {}"}
colour: {name: 颜色, axis: 与灰色的色差（ΔE）, unit: ΔE, claim: "能说出与灰色相差 {} ΔE 的颜色"}
occlusion: {name: 遮挡, axis: 重叠宽度（像素）, unit: 像素, claim: "重叠 {} 像素时能分清前后"}
quadrant: {name: 方位, axis: 与中线的距离（像素）, unit: 像素, claim: "能定位偏离中心 {} 像素的物体"}
bars: {name: 长短, axis: 长度差（%）, unit: "%", claim: "能分辨 {}% 的长度差"}
shape: {name: 形状, axis: 大小（像素）, unit: 像素, claim: "能认出 {} 像素的形状"}
key: {name: 对照表, axis: 对照表的条目数, unit: 条, claim: "能查 {} 条的对照表"}
letters: {name: 字母, axis: 字母高度（像素）, unit: 像素, claim: "能读出 {} 像素高的字母"}
presence: {name: 有无, axis: 图中物体的数量, unit: 个, claim: "能在 {} 个物体中判断有无"}
search: {name: 搜索, axis: 大图中星形的高度（像素）, unit: 像素, claim: "能找到 {} 像素的星形"}
