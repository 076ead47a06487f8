"""Back-to-front order: exact by a BSP tree where that is affordable, and by depth within its leaves."""
