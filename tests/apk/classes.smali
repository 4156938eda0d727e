# The code of the tests' APK, which is read and never run. After a change, in an empty folder and
# with Debian's libsmali-java, make the two files of tests/inputs/dex again:
#
#   csplit -sz -b %02d.smali PATH/classes.smali '/^\.class/' '{*}' && rm xx00.smali
#   smali a -o classes2.dex xx01.smali && rm xx01.smali && smali a -o classes.dex *.smali

.class public Ldev/slidescout/arcade/Base;
.super Landroid/app/Activity;
.method public onStart()V
    .locals 4
    invoke-virtual {p0}, Landroid/app/Activity;->getIntent()Landroid/content/Intent;
    move-result-object v0
    const-string/jumbo v1, "since"
    const-wide v2, 0x1a001a001a001aL
    invoke-virtual/range {v0 .. v3}, Landroid/content/Intent;->getLongExtra(Ljava/lang/String;J)J
    return-void
.end method

.class public Ldev/slidescout/arcade/Main;
.super Landroid/app/Activity;
.method public play()V
    .locals 1
    const-class v0, Ldev/slidescout/arcade/Level;
    const-class v0, Ldev/slidescout/arcade/AdActivity;
    return-void
.end method
.method public more(Landroid/content/Intent;)V
    .locals 1
    invoke-static {}, Ldev/slidescout/arcade/Flash;->start()V
    invoke-direct {p1}, Landroid/content/Intent;-><init>()V
    const-string v0, "arcade.EXTRA_LEVEL"
    # Only Staff is given this, and Panel reads it.
    const-class v0, Ldev/slidescout/arcade/Staff;
    const-string v0, "rank"
    invoke-virtual {p1, v0, v0}, Landroid/content/Intent;->putExtra(Ljava/lang/String;I)Landroid/content/Intent;
    return-void
.end method

.class public Ldev/slidescout/arcade/Level;
.super Ldev/slidescout/arcade/Base;
.method public onCreate(Landroid/os/Bundle;)V
    .locals 4
    # A tag for the log starts nothing, and the saved state holds no extras.
    const-class v0, Ldev/slidescout/arcade/Level;
    const-string v1, "saved"
    invoke-virtual {p1, v1}, Landroid/os/Bundle;->getInt(Ljava/lang/String;)I
    move-result v3
    invoke-virtual {p0}, Landroid/app/Activity;->getIntent()Landroid/content/Intent;
    move-result-object v0
    const-string v1, "it's a \"key\"; $(echo no)"
    invoke-virtual {v0, v1}, Landroid/content/Intent;->getStringExtra(Ljava/lang/String;)Ljava/lang/String;
    const-string v1, "player"
    invoke-virtual {v0, v1}, Landroid/content/Intent;->getParcelableExtra(Ljava/lang/String;)Landroid/os/Parcelable;
    invoke-virtual {v0}, Landroid/content/Intent;->getExtras()Landroid/os/Bundle;
    move-result-object v2
    # The key is either of two, and never the one that is written last before the call.
    const-string v1, "level"
    if-eqz v3, :read
    const-string v1, "stage"
    packed-switch v3, :cases
    const-string v1, "not a key"
    return-void
    :read
    invoke-virtual {v2, v1}, Landroid/os/Bundle;->getInt(Ljava/lang/String;)I
    return-void
    :cases
    .packed-switch 0x1a
        :read
    .end packed-switch
.end method
.method public onActivityResult(IILandroid/content/Intent;)V
    .locals 1
    const-string v0, "result"
    invoke-virtual {p3, v0}, Landroid/content/Intent;->hasExtra(Ljava/lang/String;)Z
    invoke-virtual {p0, p3}, Ldev/slidescout/arcade/Level;->take(Landroid/content/Intent;)V
    return-void
.end method
.method public take(Landroid/content/Intent;)V
    .locals 1
    const-string v0, "also a result"
    invoke-virtual {p1, v0}, Landroid/content/Intent;->hasExtra(Ljava/lang/String;)Z
    return-void
.end method

.class Ldev/slidescout/arcade/Level$1;
.super Ljava/lang/Object;
.field final outer:Ldev/slidescout/arcade/Level;
.method constructor <init>(Ldev/slidescout/arcade/Level;)V
    .locals 0
    iput-object p1, p0, Ldev/slidescout/arcade/Level$1;->outer:Ldev/slidescout/arcade/Level;
    return-void
.end method
.method public win(Landroid/content/SharedPreferences;)V
    .locals 2
    const-string v0, "won"
    const/4 v1, 0x0
    invoke-interface {p1, v0, v1}, Landroid/content/SharedPreferences;->getBoolean(Ljava/lang/String;Z)Z
    const-class v0, Ldev/slidescout/arcade/Vault;
    const-string v0, "arcade.BONUS"
    return-void
.end method

# Written in a static method, so it can run without a Level.
.class Ldev/slidescout/arcade/Level$2;
.super Ljava/lang/Object;
.method public run()V
    .locals 1
    const-class v0, Ldev/slidescout/arcade/Staff;
    return-void
.end method

.class public Ldev/slidescout/arcade/Link;
.super Landroid/app/Activity;
.field key:Ljava/lang/String;
.method public open(Landroid/net/Uri;)V
    .locals 1
    const-string v0, "gift code"
    invoke-virtual {p1, v0}, Landroid/net/Uri;->getQueryParameter(Ljava/lang/String;)Ljava/lang/String;
    iget-object v0, p0, Ldev/slidescout/arcade/Link;->key:Ljava/lang/String;
    invoke-virtual {p1, v0}, Landroid/net/Uri;->getQueryParameter(Ljava/lang/String;)Ljava/lang/String;
    return-void
.end method
.method public static redeem()V
    .locals 1
    const-string v0, "dev.slidescout.arcade.Vault"
    return-void
.end method

.class public Ldev/slidescout/arcade/Vault;
.super Landroid/app/Activity;
.method public onStart()V
    .locals 1
    invoke-virtual {p0}, Landroid/app/Activity;->getIntent()Landroid/content/Intent;
    move-result-object v0
    invoke-static {v0}, Ldev/slidescout/arcade/Lock;->open(Landroid/content/Intent;)V
    return-void
.end method

.class public Ldev/slidescout/arcade/Bonus;
.super Landroid/app/Activity;

.class public Ldev/slidescout/arcade/Gone;
.super Landroid/app/Activity;

.class public Ldev/slidescout/arcade/AdActivity;
.super Landroid/app/Activity;

.class public Ldev/slidescout/arcade/Mine;
.super Landroid/app/Activity;
# The first is a lambda in a method of the object, and the second in a static one.
.method public onStart()V
    .locals 0
    return-void
.end method
.method static lambda$onStart$0()V
    .locals 1
    const-class v0, Ldev/slidescout/arcade/Staff;
    return-void
.end method
.method static lambda$offer$1()V
    .locals 1
    const-class v0, Ldev/slidescout/arcade/Staff;
    return-void
.end method

.class public Ldev/slidescout/arcade/Flash;
.super Landroid/app/Activity;
.method public static start()V
    .locals 2
    const-class v1, Ldev/slidescout/arcade/Flash;
    invoke-direct {v0, v0, v1}, Landroid/content/Intent;-><init>(Landroid/content/Context;Ljava/lang/Class;)V
    return-void
.end method

.class public Ldev/slidescout/arcade/Staff;
.super Landroid/app/Activity;

.class public Ldev/slidescout/arcade/Panel;
.super Landroid/app/Fragment;
.method public show(Landroid/os/Bundle;)V
    .locals 1
    const-string v0, "rank"
    invoke-virtual {p1, v0}, Landroid/os/Bundle;->getInt(Ljava/lang/String;)I
    const-string v0, "never given"
    invoke-virtual {p1, v0}, Landroid/os/Bundle;->getInt(Ljava/lang/String;)I
    return-void
.end method

.class public Lcom/android/billingclient/api/Pay;
.super Landroid/app/Activity;
