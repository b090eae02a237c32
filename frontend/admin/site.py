from django.contrib import admin

admin.site.site_header = admin.site.site_title = "Evenhand"
admin.site.index_title = "Admin"
admin.site.login_template = "registration/login.html"
admin.site.empty_value_display = "–"
