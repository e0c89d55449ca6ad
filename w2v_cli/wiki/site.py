"""What a dump says of its wiki, and the namespace names that it leaves unsaid."""

from dataclasses import dataclass

FILE, TEMPLATE, CATEGORY = 6, 10, 14

# MediaWiki accepts these beside the one name that <siteinfo> gives each namespace.
_ALIASES = {
    -2: "Media 媒体 媒體 媒体文件 媒体档案 媒體文件 媒體檔案 미디어",
    -1: "Special 特殊 특수",
    1: "Talk 讨论 討論 对话 對話 토론",
    2: "User 用户 用戶 使用者 사용자",
    4: "Wikipedia WP Project 维基百科 維基百科 위키백과",
    FILE: "File Image 文件 档案 檔案 图像 圖像 图片 圖片 파일 그림",
    8: "MediaWiki",
    TEMPLATE: "Template 模板 样板 樣板 틀",
    12: "Help 帮助 幫助 使用說明 도움말",
    CATEGORY: "Category 分类 分類 분류",
    100: "Portal 主题 主題 포털",
}


@dataclass(frozen=True)
class Site:
    language: str | None = None
    namespaces: tuple[tuple[int, str], ...] = ()

    def names(self, *numbers: int) -> list[str]:
        """The lower-case names of these namespaces, or of all but the articles'."""
        known = [(number, name) for number, names in _ALIASES.items() for name in names.split()]
        return sorted(
            {
                name.lower()
                for number, name in (*self.namespaces, *known)
                if number in numbers or (number and not numbers)
            }
        )
