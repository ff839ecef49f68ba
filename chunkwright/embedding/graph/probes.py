"""Invented texts of the usual kinds: some to measure a model's ranges, and others to check it."""

CALIBRATION = (
    "rent",
    "逾期罚款怎么算？",
    "How many people did the company employ at the end of the year?",
    "Annual report > Outlook\nRevenue rose by 12.4% to $318 million, mainly because the northern plant "
    "reopened in March. However, the board expects higher costs (see Note 7), and has not declared a "
    "dividend.\n\n"
    "- Capital spending: about 40 million\n- Contact: investors@example.com",
    "仓储管理办法 > 第三章 责任\n第十二条　保管人应当按照约定验收入库货物。因保管不善造成毁损、灭失的，"
    "应当承担赔偿责任；有下列情形之一的除外：\n（一）不可抗力；\n（二）货物本身的自然性质。",
    "单位：万元\n| 项目 | 2023年 | 2022年 | 增减 |\n| --- | --- | --- | --- |\n"
    "| 营业收入 | 48,236.50 | 41,907.13 | 15.1% |\n"
    "| Net loss | (1,204) | — | n/a |",
    "We fit the model f(x) = wᵀx + b on 5,000 samples [3, 14].\n"
    "```\nfor row in rows:\n    total += row.cost\n```\n"
    "Die Gebühr wird jährlich fällig. 料金は毎月支払います。",
)
CHECKS = (
    "Who pays the late fee?",
    "押金",
    "The tenant shall pay a fee of 2% for each month of delay. Notice must be given in writing, at least "
    "thirty days before the lease ends, and the deposit is returned once the keys are handed back.",
    "借阅规则\n读者每次最多可借图书十册，借期三十天。逾期未还的，每册每天收取０.２元，并暂停借阅。",
    "| Station | Rainfall (mm) | 备注 |\n| --- | --- | --- |\n"
    "| East weir | 1,032.5 | 已校准 |\n| Mill lane | 987 | |",
)
